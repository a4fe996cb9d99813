"""The routes, compilers, flags and machines that batches of random programs take in turn."""

from dataclasses import dataclass, replace

# -march=native has FMA on most hosts. GCC contracts across statements, except under -std=c*.
SOURCE = [
    "clang -O2",
    "gcc -O2 -march=native",
    "gcc -O2 -std=c89 -pedantic",
    "clang -O2 -march=native -DVARIANT",
    "gcc -O1 -DVARIANT -DNDEBUG",
    "gcc -O2",
    "clang -O2 -std=gnu89 -DVARIANT",
    "gcc -O2 -march=native -ffp-contract=off -fopenmp",
    "clang -O1 -std=c89 -pedantic -march=native",
    "gcc -O3 -march=native -DVARIANT",
    "clang -O3 -ffp-contract=off",
]
PLUGIN = [
    "clang -O2",
    "clang -O2 -march=native -DVARIANT",
    "clang -O2 -std=c89 -g",
    "clang -O1 -march=native",
    "clang -O2 -DVARIANT",
    "clang -O3 -march=native -ffp-contract=off",
    "clang -O2 -fPIC",
    "clang -O3 -march=native -ffp-contract=fast",
]
# Tiny caches make tiles small, and let the new loops run on small arrays.
MACHINES = [
    ["cache=L1=2K:8", "cache=L2=16K:8"],
    ["cache=L1=1K:4", "cache=L2=8K:8"],
    ["cache=L1=4K:8", "cache=L2=32K:8"],
    ["cache=L1=2K:8", "cache=L2=16K:8", "fuse=force", "shrink=force"],
]
WARNINGS = ["-Wall", "-Wextra", "-Wshadow"]


@dataclass(frozen=True)
class Build:
    """How both versions of a batch are compiled, and how one of them is optimised."""

    route: str  # "source" or "plugin"
    compiler: list[str]  # with its flags
    options: list[str]  # Footprint's, as NAME=VALUE
    is_told: bool  # whether the command is given the compiler's flags, or only the dialect

    @property
    def is_c89(self) -> bool:
        return any(flag in ("-std=c89", "-std=gnu89") for flag in self.compiler)

    @property
    def is_clang(self) -> bool:
        return "clang" in self.compiler[0]

    @property
    def parser_flags(self) -> list[str]:
        flags = [flag for flag in self.compiler[1:] if flag != "-DVARIANT"]
        return [flag for flag in flags if self.is_told or flag.startswith("-std=")]

    @property
    def dimensions(self) -> list[str]:
        contraction = "no contraction" if "-ffp-contract=off" in self.compiler else "contraction"
        if contraction == "contraction":
            contraction += " with FMA" if "-march=native" in self.compiler else " without FMA"
        names = [f"build: {'Clang' if self.is_clang else 'GCC'}, {contraction}"]
        names += ["build: C89"] * self.is_c89
        is_other = self.route == "source" and "-DVARIANT" in self.compiler
        return names + ["build: another -D"] * is_other

    def without_c89(self) -> "Build":
        """Return the build for programs that need C99."""
        dialect = ("-std=c89", "-std=gnu89", "-pedantic")
        return replace(self, compiler=[flag for flag in self.compiler if flag not in dialect])


def choose(batch: int, routes: list[str], compiler: list[str] | None) -> Build:
    """Return a batch's build. With both routes, the slower plugin gets one batch in three."""
    route = routes[-1] if batch % 3 == 2 else routes[0]
    compilers = SOURCE if route == "source" else PLUGIN
    compiler = compiler or compilers[batch % len(compilers)].split()
    return Build(route, compiler, MACHINES[batch % len(MACHINES)], batch % 5 % 2 == 0)
