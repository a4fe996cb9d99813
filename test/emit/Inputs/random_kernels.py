"""Programs of one shape that the planner knows, with up to two traits that could mislead it."""

from builds import Build
from kernel import Kernel
from kernel_shapes import SHAPES, closure, edges, elimination, walk
from kernel_traits import TRAITS
from program import Program


def program(seed: int, build: Build) -> Program:
    """Return a program in the build's dialect of C."""
    kernel = Kernel(seed, build)
    dimensions = []
    groups = list(TRAITS)
    weights = [len(TRAITS[group]) + 1 for group in groups]
    chosen = kernel.random.choices(groups, weights, k=kernel.pick(0, 1, 1, 1, 1, 2))
    if len(chosen) > 1:  # The second trait might change the type that the first has written down.
        kernel.use_floating()
    for group in sorted(set(chosen)):
        trait = kernel.pick(*TRAITS[group])
        trait(kernel)
        dimensions += [group, f"{group}: {trait.__name__.replace('_', ' ')}"]
    shapes = [shape for shape in SHAPES if shape is not walk or "flat" in kernel.layouts]
    if kernel.margin:  # These go to the ends of their arrays.
        shapes = [shape for shape in shapes if shape not in (closure, edges, elimination)]
    [shape] = kernel.random.choices(shapes, [SHAPES[shape] for shape in shapes])
    return kernel.program(shape(kernel), [f"shape: {shape.__name__}", *dimensions])
