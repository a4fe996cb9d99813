"""The sizes at which a rewritten kernel runs its new loops, and the least shapes among them."""

import bisect
import re
from collections.abc import Sequence

from catalog import Shape

CLAUSE = re.compile(r"; runs if ([^;\[\n]+)")
FLAG = re.compile(r"int use_new_loops\w* = ([^;]+);")


def split(expression: str, operator: str) -> list[str]:
    """At each use of the operator outside parentheses."""
    parts: list[str] = []
    for piece in expression.split(operator):
        if parts and parts[-1].count("(") > parts[-1].count(")"):
            parts[-1] += operator + piece
        else:
            parts.append(piece)
    return parts


class Guard:
    """One alternative of a test. Terms that name anything but sizes are taken to hold."""

    def __init__(self, expression: str, sizes: Sequence[str]) -> None:
        text = re.sub(r"\((?:long|int|double|unsigned| )+\)|(?<=\d)[LU]+\b", "", expression)
        terms = [t for t in split(text, "&&") if set(re.findall(r"\b[A-Za-z_]\w*", t)) <= {*sizes}]
        text = " ".join(" and ".join(terms).split()).replace("&&", " and ").replace("||", " or ")
        text = re.sub(r"!(?!=)", " not ", text).replace("/", "//").strip()
        self.sizes, self.code = sizes, compile(text or "True", "guard", "eval")

    def holds(self, shape: Shape) -> bool:
        return bool(eval(self.code, {}, dict(zip(self.sizes, shape))))

    def lowered(self, shape: Shape, index: int) -> Shape:
        """With one size as small as the guard allows."""

        def resized(size: int) -> Shape:
            return (*shape[:index], size, *shape[index + 1 :])

        sizes = range(shape[index])
        return resized(bisect.bisect_left(sizes, True, 1, key=lambda s: self.holds(resized(s))))

    def least_shapes(self, known: Sequence[Shape]) -> list[Shape]:
        """From the first known shape that passes: each size lowered alone, and all together."""
        start: Shape = next(filter(self.holds, known), ())
        if not start:
            return []

        def scaled(top: int) -> Shape:
            return tuple(-(-size * top // max(start)) for size in start)

        tops = range(max(start))
        corner = scaled(bisect.bisect_left(tops, True, 1, key=lambda t: self.holds(scaled(t))))
        for index in range(len(start)):
            corner = self.lowered(corner, index)
        return [corner, *(self.lowered(start, index) for index in range(len(start)))]


def find_guards(remarks: str, source: str, sizes: Sequence[str]) -> list[Guard]:
    """From the remarks or, where they do not say, from the rewritten source."""
    tests = CLAUSE.findall(remarks) or FLAG.findall(source)
    return [Guard(part, sizes) for test in tests for part in split(test, "||")]
