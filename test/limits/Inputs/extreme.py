"""Prints a C file whose one function is extreme in one way: extreme.py KIND SIZE."""

import sys
from typing import Callable

PRIMES = [p for p in range(3, 2000) if all(p % q for q in range(2, p))]
THREE_LOOPS = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)"


def function(body: str, sizes: int = 0) -> str:
    more = "".join(f", int p{s}" for s in range(sizes))
    return (
        "double A[4000][4000], B[4000][4000], V[100000000];\n"
        f"void f(int n{more})\n{{\n{body}\n}}\n"
    )


def two_loops(statements: list[str], sizes: int = 0) -> str:
    body = "\n".join(statements)
    return function(f"for (int i = 0; i < n; i++)\nfor (int j = 0; j < n; j++) {{\n{body}\n}}", sizes)


def depth(size: int) -> str:
    loops = "".join(f"for (int i{d} = 0; i{d} < n; i{d}++)\n" for d in range(size))
    rows, columns = (" + ".join(f"i{d}" for d in range(first, size, 2)) for first in (0, 1))
    return function(f"{loops}A[{columns}][{rows}] += B[{rows}][{columns}];")


def simplex(size: int) -> str:
    loops = "".join(f"for (int i{d + 1} = 0; i{d + 1} < i{d}; i{d + 1}++)\n" for d in range(size - 1))
    return function(f"for (int i0 = 0; i0 < n; i0++)\n{loops}A[i{size - 1}][i0] += B[i1][i{size // 2}];")


def statements(size: int) -> str:
    return two_loops([f"A[j + {s % 31}][i + {s // 31}] = B[j][i + {s}];" for s in range(size)])


def references(size: int) -> str:
    terms = [f"B[j + {r % 61}][i + {r // 61}]" for r in range(size)]
    return two_loops([f"A[j][i] += {' + '.join(terms[r:r + 50])};" for r in range(0, size, 50)])


def parameters(size: int) -> str:
    return two_loops([f"A[j][i] += B[j + p{s}][i];" for s in range(size)], size)


def bounds(size: int) -> str:
    tests = " && ".join(f"{'ij'[s % 2]} < p{s}" for s in range(size))
    return two_loops([f"if ({tests}) A[j][i] += B[j][i];"], size)


def conditions(size: int) -> str:
    return two_loops(
        [f"if (i + {s} * j != p{s % 8} || j > {s} * i) A[j][i] += B[j + {s}][i];" for s in range(size)], 8
    )


def holes(size: int) -> str:
    tests = " && ".join(f"{s + 1} * i + {PRIMES[s]} * j != k + {s * s}" for s in range(size))
    return function(f"{THREE_LOOPS}\nif ({tests}) A[j][i] += B[k][j];")


def remainders(size: int) -> str:
    terms = [f"({PRIMES[s + 1]} * i + {s + 2} * j + k) {'%/'[s % 2]} {PRIMES[s]}" for s in range(size)]
    return function(f"{THREE_LOOPS}\nV[{' + '.join(terms)}] += V[{' + '.join(terms[::2])} + k];")


def divisions(size: int) -> str:
    index = "i"
    for s in range(size):
        index = f"({index} * {PRIMES[s + 1]} + {'jk'[s % 2]}) / {PRIMES[s]}"
    return function(f"{THREE_LOOPS}\nV[{index}] += V[{index} + j];")


def residues(size: int) -> str:
    return two_loops(
        [f"if ((i + {s + 1} * j) % {PRIMES[s]} == 1) A[j][i] += A[i][j];" for s in range(size)]
    )


def coefficients(size: int) -> str:
    """SIZE is the number of digits."""
    a, b, c, d = (10**size // q + 1 for q in (3, 7, 11, 13))
    return function(
        f"{THREE_LOOPS}\nif ({a}L * i + {b}L * j >= {c}L * k)\n"
        f"V[{a}L * k + {d}L * j + i] += V[{b}L * i + {c}L * j + {d}L * k];"
    )


def nests(size: int) -> str:
    loops = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)"
    return function("\n".join(f"{loops} A[j][i] += B[j + {s}][i];" for s in range(size)))


def terms(size: int) -> str:
    return two_loops([f"A[j][i] = B[j][i]{' * 1.5 + i' * size};"])


def subscript(size: int) -> str:
    return two_loops([f"A[j][i] = B[j][i{' + j - j' * size}];"])


def signs(size: int) -> str:
    return two_loops([f"A[j][i] = {'- ' * size}B[j][i];"])


def branches(size: int) -> str:
    return two_loops([f"if (i == {s}) A[j][i] = {s}; else" for s in range(size)] + ["B[j][i] = 0;"])


def doublings(size: int) -> str:
    steps = [f"long t{s + 1} = t{s} + t{s} - j;" for s in range(size)]
    return two_loops(["long t0 = i;", *steps, f"V[t{size}] += B[j][i];"])


def hashes(size: int) -> str:
    terms = "".join(f" ^ ((i ^ j) + {s}u) * (k ^ {PRIMES[s]})" for s in range(size))
    return (
        "void f(int n, unsigned a[restrict n][n], unsigned b[restrict n][n], unsigned c[restrict n][n])\n"
        f"{{\n{THREE_LOOPS}\na[i][j] += b[i][k] * c[k][j]{terms};\n}}\n"
    )


def chain(size: int) -> str:
    steps = "r = (r + n / r) / 2;" * size + "r = __builtin_abs(r) ^ r / 4;" * size
    return function(f"unsigned r = n;{steps}\nfor (int j = 0; j < (int)r; j++) for (int i = 0; i < n; i++) A[i][j] = B[i][j];")


def ranges(size: int) -> str:
    sweeps = [f"for (int i = 1; i < p{s}; i++) W{s}[i] = W{s - 1}[i - 1];" for s in range(1, size)]
    return "".join(f"float W{s}[9000000];\n" for s in range(size)) + function("\n".join(sweeps), size)


def pointers(size: int) -> str:
    names = "".join(f", float a{s}[n][n], float b{s}[n][n]" for s in range(size))
    body = "".join(f"a{s}[i][j] = b{s}[i][j];" for s in range(size))
    return f"void f(int n{names})\n{{\nfor (int j = 0; j < n; j++) for (int i = 0; i < n; i++) {{ {body} }}\n}}\n"


def periodic(size: int) -> str:
    return (
        f"float P[{size}][{size}][{size}], Q[{size}][{size}][{size}];\nvoid f(void)\n{{\n"
        + "".join(f"for (int {name} = 0; {name} < {size}; {name}++)" for name in "kji")
        + f"P[i][j][k] = Q[(i + 1) & {size - 1}][j][k] - Q[i][(j - 1) & {size - 1}][k];\n}}\n"
    )


def colours(size: int) -> str:
    loops = "for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++)"
    update = "u[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) / 4;"
    sweeps = "\n".join(f"{loops} if ((i + j) % {size} == {c}) {update}" for c in range(size))
    return f"void f(int steps, int n, double u[n][n])\n{{\nfor (int t = 0; t < steps; t++) {{\n{sweeps}\n}}\n}}\n"


def fruitless(size: int) -> str:
    """SIZE functions that are too short to gain, and then one that is not."""
    sums = " + ".join(f"B[i][j + {r}]" for r in range(40))
    loops = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)"
    idle = "".join(f"void g{s}(int n) {{ {loops.replace('< n', '< 9')} A[i][j] = {sums}; }}\n" for s in range(size))
    return f"double A[4000][4000], B[4000][4000];\n{idle}void f(int n) {{ {loops} A[j][i] = B[j][i]; }}\n"


def flattened(size: int) -> str:
    """SIZE sweeps over arrays of fixed size, through a scalar that outlives them."""
    loops = "for (int i = 1; i < n; i++) for (int j = 1; j < m; j++) for (int k = 0; k < 3; k += STEP)"
    sweep = "{{ d = B[i - 1][j + 1][k] + {0}[i][j][k]; {1}[i][j][k] = d * (1 - d); }}"
    sweeps = "\n".join(
        loops.replace("STEP", "1" if s else "2") + sweep.format("ACDD"[s], "CDDA"[s]) for s in range(size)
    )
    arrays = ", ".join(f"{name}[116][116][3]" for name in "ABCD")
    return f"double {arrays};\ndouble f(int n, int m)\n{{\ndouble d = 0;\n{sweeps}\nreturn d;\n}}\n"


KINDS: list[Callable[[int], str]] = [
    depth, simplex, statements, references, parameters, bounds, conditions, holes, remainders,
    divisions, residues, coefficients, nests, terms, subscript, signs, branches, doublings, hashes,
    chain, ranges, pointers, periodic, colours, fruitless, flattened,
]  # fmt: skip

if __name__ == "__main__":
    print({kind.__name__: kind for kind in KINDS}[sys.argv[1]](int(sys.argv[2])), end="")
