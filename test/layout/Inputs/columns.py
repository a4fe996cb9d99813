"""Prints a seeded random program whose columns often leave their rows. usage: columns.py SEED COUNT

The rows that it names are far from both ends, so that every access stays in its array.
"""

import random
import sys

TYPES = ["int", "int", "int", "long", "unsigned", "size_t", "short"]


def loop(chooser: random.Random, name: str, outer: list[str]) -> str:
    kind = chooser.choice(TYPES)
    low = chooser.choice(["0", "0", "1", "2", "from", *outer])
    high = chooser.choice(["M"] * 4 + ["M - 1", "M + 1", "K", "32", "31", "to", "to", *outer])
    if chooser.random() < 0.3:
        is_signed = kind in ("int", "long", "short")
        test = chooser.choice([">", ">="]) if is_signed and low not in outer else ">"
        return f"for ({kind} {name} = {high}; {name} {test} {low}; {name}--)"
    step = chooser.choice([f"{name}++", f"{name}++", f"{name} += 3"])
    return f"for ({kind} {name} = {low}; {name} {chooser.choice(['<', '<', '<='])} {high}; {step})"


def function(chooser: random.Random, number: int) -> str:
    def element(array: str) -> str:
        plain = ["j"] * 12 + ["i", "j + 1", "2 * j", "i + j", "(j + 1) % M", "j & 31", "j + from"]
        signed = ["(int)j - 1", "M - 1 - (long)j", "(int)j - (int)i", "((int)j - 3) % M", "-1"]
        return f"{array}[8 + {chooser.choice('iij')}][{chooser.choice(plain + signed)}]"

    a, b = f"a{number}", f"b{number}"
    extra = chooser.choice(["", "", "", "if (sum % 97 == 0) break;", "if (j == 31) j += 2;"])
    inner = loop(chooser, "j", ["i"])
    extra = "" if "--" in inner and "j +=" in extra else extra
    return f"""static size_t {a}[64][M], {b}[64][{chooser.choice(["M", "32", "64"])}];
static void f{number}(int from, int to)
{{
  {loop(chooser, "i", [])}
    {inner} {{
      {extra}
      {element(a)} += sum = sum * 3 + {element(b)}++ + 1;
    }}
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < M; j++)
      sum = sum * 3 + {a}[i][j];
  printf("{number} %zu\\n", sum);
}}"""


def main() -> None:
    chooser, count = random.Random(int(sys.argv[1])), int(sys.argv[2])
    print("#include <stdio.h>\n#define M 32\n#ifndef K\n#define K 32\n#endif\nsize_t sum;")
    print("\n".join(function(chooser, number) for number in range(count)))
    print("int main(int one, char **words)\n{")
    for number in range(count):
        for _ in range(2):
            end = f"{chooser.randrange(30, 35)}{' * one' if number % 4 else ''}"
            print(f"  f{number}({chooser.randrange(3)}, {end});")
    print("}")


if __name__ == "__main__":
    main()
