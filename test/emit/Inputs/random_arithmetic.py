"""Simple nests around arbitrary arithmetic, whose bits depend on what a compiler fuses and folds.

The operands are of every kind that a compiler may come to know, hoist or share: iterators, scalars
that hold constants, values that a test chooses, and elements that only one loop moves.
"""

import random
import re

from program import Program, Sizes

RUNS = [Sizes(67, 73), Sizes(261, 38)]
LENGTH = 20000
HELPERS = """\
static T mix@(T a, T b, T weight) { return a + (b - a) * weight; }
static T twice@(T x) { return x + x; }
static T square@(T x) { return x * x; }
static T larger@(T a, T b) { return a > b ? a : b; }
"""
VARYING = ["in[AT]", "in[AT]", "in[AT]", "in[AT + 1]", "in[UP]", "more[AT]", "out[AT]", "bytes[AT]"]
PARTLY = ["in[c]", "in[r]", "more[c]", "s", "s", "out[UP]", "more[UP]", "out[AT - 1]",
          "in[r / 8]", "in[r % 2 * M + c]"]
KNOWN = ["r", "c", "(r & 1)", "(r - c)", "one", "two", "zero", "third", "(T)0.7", "(T)0.3", "0.1", "2"]
TESTS = ["in[AT] > 0", "in[c] > 0", "r > 2", "r == c", "c == 3", "bytes[c] == 3", "s > 0", "zero", "r & 1"]
FORMS = {
    "({} + {})": 10, "({} - {})": 4, "({} * {})": 14, "({} / (T){})": 2, "(-{})": 1, "((float){})": 1,
    "((double){})": 1, "F(fabs)({})": 1, "F(sqrt)(F(fabs)({}))": 1, "F(cbrt)({})": 0.5,
    "F(fmax)({}, {})": 0.5, "F(fma)({}, {}, {})": 0.3, "F(copysign)({}, {})": 0.3, "(? ? {} : {})": 1.5,
    "mix@({}, {}, {})": 0.5, "twice@({})": 0.3, "square@({})": 0.5, "larger@({}, {})": 0.3,
}
COLUMNS = "for (int c = 1; c < M; c++) for (int r = 1; r < N; r++)"
ROWS = "for (int r = 1; r < N; r++) for (int c = 1; c < M; c++)"


class Writer:
    """Chooses expressions and statements."""

    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)
        self.locals: list[str] = []

    def operand(self) -> str:
        kinds = self.dice.choices([VARYING, PARTLY, KNOWN, self.locals or VARYING], [8, 3, 3, 4])
        return self.dice.choice(kinds[0])

    def value(self, depth: int = 2) -> str:
        if depth == 0 or self.dice.random() < 0.2:
            return self.operand()
        form = self.dice.choices(list(FORMS), list(FORMS.values()))[0]
        form = form.replace("(? ?", f"({self.dice.choice(TESTS)} ?")
        return form.format(*(self.value(depth - 1) for _ in range(form.count("{}"))))

    def store(self, targets: list[str]) -> str:
        operator = self.dice.choice(["=", "=", "+=", "+=", "-=", "*="])
        text = f"{self.dice.choice(targets)} {operator} {self.value()};"
        return f"if ({self.dice.choice(TESTS)}) {text}" if self.dice.random() < 0.1 else text

    def body(self, *others: str) -> str:
        outer, lines = self.locals[:], []
        for name in ["t", "u"][: self.dice.choice([0, 0, 0, 1, 1, 2])]:
            lines.append(f"T {name} = {self.value(self.dice.choice([1, 2]))};")
            self.locals.append(name)
        lines.append(self.store(["out[AT]"]))
        for _ in range(self.dice.choice([0, 0, 1]) + bool(others)):
            lines.append(self.store([*others] or ["more[AT]", "more[AT]", "more[c]", "out[AT]"]))
        self.locals = outer
        return "{ " + " ".join(lines) + " }"

    def around(self) -> str:
        """Return a column loop with work before and after its inner loop."""
        self.locals = ["a", "b"]
        first = self.dice.choice(["0", "1", "in[c]", "in[c] * s", "third"])
        inner = f"for (int r = 1; r < N; r++) {self.body('a', 'a', 'b')}"
        last = f"{{ const int r = 1; {self.store(['more[c]'])} }}"
        return f"for (int c = 1; c < M; c++) {{ T a = {first}, b = 0; {inner} {last} }}"

    def regrouped(self) -> str:
        """Return loops over static arrays that a gather makes worth regrouping."""
        self.locals = ["a"] * self.dice.choice([0, 1])
        body = self.body(*self.locals) if self.dice.random() < 0.7 else self.alike()
        head = self.dice.choice([ROWS, "for (int c = 1, r = 1; c < M; c++)"])
        if self.dice.random() < 0.2:
            first, second = self.value(1), self.operand()
            body = f"{{ out[AT] = {first} * in[AT] + {second} * in[AT + 1] + {first} * in[AT + 2]; }}"
        if self.dice.random() < 0.3:
            body = body.replace("[AT", "[1 + bytes[AT] * 70")
        arrays = re.sub(r"\b(in|more|out)\[", r"\1@[", f"{head} {body}")
        return f"""T a = 0;
  for (int i = 0; i < LENGTH; i++) in@[i] = in[i], more@[i] = more[i], out@[i] = out[i];
  {arrays}
  for (int t = 0; t < 16; t++) for (int i = 0; i < LENGTH; i++) {{
    int at = bytes[i] * 70 + t;
    more[i] += in@[at] + more@[at] + out@[at];
  }}
  for (int i = 0; i < LENGTH; i++) out[i] = in@[i] + more@[i] + out@[i];
  more[0] = a;"""

    def alike(self) -> str:
        """Return one statement for each of two arrays, which a compiler may then pack."""
        first = self.store(["out[AT]"])
        others = {"out": "more", "more": "out", "s": self.dice.choice(["s", "third"])}
        second = re.sub(r"\b(out|more|s)\b", lambda name: others[name[0]], first)
        return f"{{ {first} {second} }}"

    def nest(self) -> tuple[str, str]:
        """Return the name of a shape, and its loops."""
        shape = self.dice.choice(["columns"] * 4 + ["around", "around", "sequence", "sequence", "taps"]
                                 + ["regrouped", "regrouped", "pairs"])
        if shape == "regrouped":
            return shape, self.regrouped()
        if shape == "pairs":
            even, odd = self.store(["out[AT]"]), self.store(["out[AT]"])
            body = f"{{ {even.replace('[AT', '[AT + c')} {odd.replace('[AT', '[AT + c + 1')} }}"
            return shape, f"{COLUMNS.replace('c < M', 'c < M / 2 - 1')} {body}"
        if shape == "around":
            return shape, self.around()
        if shape == "sequence":
            first = f"{ROWS} {{ {self.store(['more[AT]', 'out[AT]'])} }}"
            return shape, f"{first}\n  {ROWS} {self.body()}"
        if shape == "taps":
            self.locals = ["in[AT + k]", "in[k]", "k"]
            taps = self.dice.choice(["2", "3", "M / 4"])
            return shape, f"{COLUMNS} for (int k = 0; k < {taps}; k++) {self.body()}"
        return shape, f"{COLUMNS} {self.body()}"


def program(seed: int) -> Program:
    """Return a kernel whose sizes are its arguments, or constants."""
    writer = Writer(seed)
    dice = writer.dice
    number = dice.choice(["float", "double"])
    rows, columns = dice.choice([("n", "m"), ("n", "m"), ("261", "38"), ("67", "263"), ("288", "64")])
    pointer = dice.choice(["*restrict ", "*restrict ", "*"])
    head = (f"void kernel{seed}(int n, int m, {number} {pointer}out, const {number} {pointer}in, "
            f"{number} {pointer}more, const unsigned char {pointer}bytes, {number} s)")
    macros = {"T": number, "F(name)": "name##f" if number == "float" else "name", "N": rows,
              "M": columns, "LENGTH": LENGTH,
              "AT": "(r * M + c)", "UP": "((r - 1) * M + c)"}
    shape, loops = writer.nest()
    kernel = "\n".join([
        "#include <math.h>",
        *(f"#define {name} {text}" for name, text in macros.items()),
        *["static T in@[LENGTH], more@[LENGTH], out@[LENGTH];"] * (shape == "regrouped"),
        f"{HELPERS}{head}\n{{\n  T zero = 0, one = 1, two = 2, third = (T)1 / 3;\n  {loops}\n}}",
        *(f"#undef {name.partition('(')[0]}" for name in macros),
    ]).replace("@", str(seed))
    array = f"new_array({LENGTH}, sizeof({number}), 1, -1)"
    support = f"""{head};
int main{seed}(int argc, char **argv)
{{
  kernel{seed}(argument(argc, argv, 1), argument(argc, argv, 2), {array}, {array}, {array},
               new_array({LENGTH}, 1, 0, -1), 0.37);
  return 0;
}}
"""
    return Program(seed, f"{kernel}\n", support, RUNS, [f"arithmetic: {shape}"])
