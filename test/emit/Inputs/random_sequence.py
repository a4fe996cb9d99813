"""A seeded random function of consecutive sweeps, and the code that runs it.

Values pass through temporaries of every kind of storage. Some of those are visible to other code,
and some are read where the sweeps have not written them, so only the rest may shrink.
"""

import random

from program import RUNS, Program

SIZE = 116  # more than the largest size and the margins
MARGIN = 12
STORAGES = ["static", "static", "local", "heap", "external", "escaping", "read elsewhere"]


class Sequence:
    """Writes the body of one kernel."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.rank = self.random.choice([1, 2, 2, 2, 2, 3])
        self.iterators = "ijk"[: self.rank]
        self.ends = [f"n + {MARGIN}", f"m + {MARGIN}", "3"][: self.rank]
        self.shape = f"[{SIZE}][{SIZE}][3]"[: [0, 5, 10, 13][self.rank]]
        self.temporaries = [f"{name}{seed}" for name in "TUV"]
        # How far in from the edges each array has been written.
        self.edges = {"A": 0, "B": 0, "C": 0}
        self.latest = "A"

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def element(self, array: str, reach: int) -> str:
        names = list(self.iterators)
        offsets = [self.random.randint(-reach, reach) if name != "k" else 0 for name in names]
        return array + "".join(f"[{name} + {by}]" for name, by in zip(names, offsets))

    def loops(self, edge: int, body: str) -> str:
        heads = []
        for name, end in zip(self.iterators, self.ends):
            own = 0 if name == "k" else edge
            if self.chance(0.06):
                heads.append(f"for (int {name} = {end} - {own + 1}; {name} >= {own}; {name}--)")
            else:
                step = 2 if self.chance(0.02) else 1
                heads.append(f"for (int {name} = {own}; {name} < {end} - {own}; {name} += {step})")
        if self.chance(0.06):
            heads.reverse()
        return "\n".join(heads) + f" {{\n{body}\n}}"

    def stencil(self, is_last: bool) -> str:
        sources = [self.latest, self.random.choice(list(self.edges))]
        target = self.random.choice(["B", "C"] if is_last else [*self.temporaries * 2, "B"])
        reach = self.random.choice([0, 0, 1, 1, 2])
        edge = min(5, max(self.edges[source] for source in sources) + reach)
        edge = max(reach, edge - self.chance(0.1))
        terms = [self.element(source, reach) for source in [*sources, sources[0]]]
        value = f"0.3 * {terms[0]} + 0.4 * {terms[1]} - 0.2 * {terms[2]}"
        store = self.element(target, 0)
        body = self.random.choice(
            [
                *[f"{store} = {value};"] * 6,
                f"d = {value};\n{store} = d * (1 - 0.1 * d);",
                f"double e = {value};\n{store} = e > 0.1 ? e : -e;",
                f"{store} = {value};\ns += {store};",
                f"{store} = {value} + 0.001 * s;",
                f"if ({terms[0]} > 0.2) {store} = {value};",
            ]
        )
        self.edges[target] = edge if target in self.temporaries else 0
        self.latest = target
        return self.loops(edge, body)

    def boundary(self) -> str:
        """Set one edge of the latest array, perhaps from the far side."""
        axis = self.random.randrange(min(2, self.rank))
        near, far = str(self.random.randint(0, 2)), f"{self.ends[axis]} - {self.random.randint(1, 3)}"
        to, source = self.random.choice([(near, far), (far, near), (near, "3")])

        def at(place: str) -> str:
            places = [place if d == axis else name for d, name in enumerate(self.iterators)]
            return self.latest + "".join(f"[{each}]" for each in places)

        heads = [
            f"for (int {name} = 0; {name} < {end}; {name}++) "
            for d, (name, end) in enumerate(zip(self.iterators, self.ends))
            if d != axis
        ]
        return "".join(heads) + f"{at(to)} = {self.random.choice([at(source), '0.5'])};"

    def body(self) -> str:
        parts = []
        for left in reversed(range(self.random.randint(2, 5))):
            parts.append(self.stencil(not left))
            if self.chance(0.15):
                parts.append(self.boundary())
            if self.chance(0.08):
                parts.append("s = 0.5 * s + 1;")
        text = "\n".join(parts)
        return f"for (int t = 0; t < 2; t++) {{\n{text}\n}}" if self.chance(0.2) else text


def program(seed: int) -> Program:
    """Return a sequence, with the storage of each temporary chosen at random."""
    sequence = Sequence(seed)
    shape, rows = sequence.shape, sequence.shape[5:]
    outside, before, after, declared, checks = "#include <stdlib.h>\n", "", "", "", ""
    for name in sequence.temporaries:
        storage = sequence.random.choice(STORAGES)
        if storage == "local":
            before += f"double {name}{shape} = {{0}};\n"
        elif storage == "heap":
            before += f"double (*{name}){rows} = calloc({SIZE}, sizeof *{name});\n"
            after += f"free({name});\n"
        else:
            outside += f"{'' if storage == 'external' else 'static '}double {name}{shape};\n"
        if storage == "external":
            declared += f"extern double {name}{shape};\n"
            checks += f"watch({name}, sizeof {name}, sizeof(double), 1);\n"
        elif storage == "escaping":
            outside += f"void *address_of_{name} = {name};\n"
            declared += f"extern void *address_of_{name};\n"
            checks += f"watch(address_of_{name}, sizeof(double{shape}), sizeof(double), 1);\n"
        elif storage == "read elsewhere":
            element = name + "[6][6][1]"[: 3 * sequence.rank]
            outside += f"double read_{name}(void) {{ return {element}; }}\n"
            declared += f"double read_{name}(void);\n"
            checks += f"keep(read_{name}());\n"
    arrays = ", ".join(f"double {name}{shape}" for name in "ABC")
    head = f"double kernel{seed}(int n, int m, {arrays})"
    kernel = f"{outside}{head}\n{{\ndouble s = 0, d = 2;\n{before}{sequence.body()}\n"
    main = f"""#include <stdlib.h>
{declared}{head};
int main{seed}(int count, char **words)
{{
  static double data[3 * {SIZE}]{rows};
  for (size_t i = 0; i < sizeof data / sizeof(double); i++)
    ((double *)data)[i] = (double)(i * 37 % 101) / 101;
  int gap = count > 3 ? atoi(words[3]) : {SIZE};
  for (int call = 0; call < 2; call++)
    keep(kernel{seed}(atoi(words[1]) >> call, atoi(words[2]), data, data + gap, data + 2 * {SIZE}));
  watch(data, sizeof data, sizeof(double), 1);
  {checks}return 0;
}}
"""
    kernel += f"{after}return s + d;\n}}\n"
    return Program(seed, kernel, main, RUNS, ["shape: arbitrary sequence"])
