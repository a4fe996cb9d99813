"""Families of loop nests that the planner usually rewrites, each varied at random."""

from collections.abc import Callable

from kernel import Kernel, Store


def product(k: Kernel) -> str:
    """A matrix product: tiles, packing and register tiles."""
    k.settle(3)
    store = Store(k.array("i", "j"), "i", "j")
    target = k.at(store.array, "i", "j")
    value = f"{k.pick('', k.number() + ' * ')}{k.input('i', 'k')} * {k.input('k', 'j')}"
    if k.chance(0.25):
        steps = f"{k.scalar('s')} = 0;", k.loop("k", f"s += {value};")
        return k.nest("ij", *steps, k.main_statement(store, "=", k.sum("s", target)))
    update = k.main_statement(store, k.pick("+=", "-="), value)
    if k.chance(0.25):
        return k.nest("ij", f"{target} *= {k.number()};", k.loop("k", update))
    if k.chance(0.3):
        load = f"{k.scalar('w')} = {k.input('i', 'k')};"
        return k.nest("ik", load, k.loop("j", update, f"{target} -= w * {k.input('k', 'j')};"))
    return k.nest(k.pick("ijk", "ijk", "ikj", "jik", "kij", "jki"), update)


def transpose(k: Kernel) -> str:
    """Arrays that are walked against their rows: interchange and tiles."""
    k.settle(2)
    store = Store(k.array("i", "j"), "i", "j")
    terms = [k.input("i", "j") for _ in range(k.pick(1, 1, 2))]
    if k.chance(0.3):
        terms.append(f"{k.input('i')} * {k.input('j')}")
    if k.chance(0.3):
        terms.append(k.at(store.array, k.near("i"), "j"))
    body = [k.main_statement(store, k.pick("=", "=", "+="), k.sum(*terms))]
    if k.chance(0.25):
        along = k.pick("i", "j")
        body.append(f"{k.at(k.array(along), along)} += {k.at(store.array, 'i', 'j')} * {terms[0]};")
    return k.nest("ji", *body)


def stencil(k: Kernel) -> str:
    """Sweeps in a time loop, or in place: time tiles and wavefronts."""
    k.margin = 1
    k.settle(2)
    old = k.array("i", "j")
    new = old if k.chance(0.6) else k.array("i", "j")
    places = [("i - 1", "j"), ("i + 1", "j"), ("i", "j + 1"), ("i - 1", "j + 1"), ("i", "j")]
    places = [("i", "j - 1"), *k.random.sample(places, k.pick(1, 2))]
    value = k.sum(*(k.at(old, *place) for place in places))
    sweeps = [k.nest("ij", k.main_statement(Store(new, "i", "j"), "=", value))]
    if new == old and k.chance(0.6):
        return sweeps[0]
    if new != old:
        back = k.sum(k.at(new, k.near("i"), k.near("j")))
        sweeps.append(k.nest("ij", f"{k.at(old, 'i', 'j')} = {back};"))
    return k.loop("t", *sweeps, low="0", high=k.pick("3", "m / 64"))


def triangle(k: Kernel) -> str:
    """Bounds that depend on outer iterators, as in triangular products and solves."""
    k.sizes.update(j="n", k="n")
    is_deep = k.chance(0.3)
    k.settle(3 if is_deep else 2)
    store = Store(k.array("i", "j"), "i", "j")
    if not is_deep:
        statement = k.main_statement(store, "+=", k.sum(k.input("i", "j")))
        halves = k.loop("i", statement, low="j"), k.loop("i", statement, high="j")
        return k.loop("j", k.pick(*halves))
    other = k.input("k", "j") if k.chance(0.6) else k.at(store.array, "k", "j")
    statement = k.main_statement(store, "-=", f"{k.number(0.1)} * {k.input('i', 'k')} * {other}")
    if k.chance(0.5):
        return k.loop("i", k.loop("j", k.loop("k", statement), high="i + 1"))
    return k.nest("ij", k.loop("k", statement, high="i"))


def recurrence(k: Kernel) -> str:
    """A scalar that runs down each column: scalar expansion and distribution."""
    k.settle(2)
    store = Store(k.array("i", "j"), "i", "j")
    first = f"{k.scalar('s')} = {k.input('j') if k.chance(0.5) else '0'};"
    source = k.at(k.array("i", "j"), "i", "j")
    step = k.pick(f"s = {k.sum('s', source)};", f"s += {source} * {source};")
    statement = k.main_statement(store, "=", k.sum("s"))
    last = [f"{k.at(k.array('j'), 'j')} = s;"] if k.chance(0.4) else []
    inner = [k.loop("i", step, statement)] if k.chance(0.6) else []
    return k.loop("j", first, *inner or [k.loop("i", step), k.loop("i", statement)], *last)


def scratch(k: Kernel) -> str:
    """Each column passes through a scratch array: array privatisation."""
    k.settle(2)
    store = Store(k.array("i", "j"), "i", "j")
    held = k.at(k.array("i", storage=k.pick("parameter", "static", "global")), "i")
    save = f"{held} = {k.sum(k.at(store.array, k.near('i'), 'j'), k.input('i', 'j'))};"
    return k.loop("j", k.loop("i", save), k.loop("i", k.main_statement(store, "=", k.sum(held))))


def pipeline(k: Kernel) -> str:
    """Sweeps that pass products through temporaries: fusion and shrinking."""
    k.settle(2)
    source, sweeps = k.array("i", "j"), []
    value = f"{k.at(source, 'i', 'j')} * {k.at(k.array('i', 'j'), 'i', 'j')}"
    for _ in range(k.pick(1, 1, 1, 2)):
        temporary = k.array("i", "j", storage=k.pick("static", "static", "parameter"))
        sweeps.append(k.nest("ij", f"{k.at(temporary, 'i', 'j')} = {value};"))
        value = f"{k.at(temporary, k.near('i', 0.4), 'j')} {k.pick('+', '-', '*')} "
        value += k.at(source, "i", "j")
    last = k.main_statement(Store(k.array("i", "j"), "i", "j"), "=", value)
    return "\n".join([*sweeps, k.nest("ij", last)])


def walk(k: Kernel) -> str:
    """Pointers and counters that move down columns."""
    k.allow_layouts("flat")
    k.settle(2)
    store = Store(k.array("i", "j"), "i", "j")
    source = k.array("i", "j").name
    k.locals += [f"{k.real} *p = {store.array.name};", "int q = 0;"]
    k.after += [each for each in (f"keep(p - {store.array.name});", "keep(q);") if k.chance(0.3)]
    starts = f"p = {store.array.name} + {k.margin} * m + j;", f"q = {k.margin} * m + j;"
    statement = k.main_statement(store, k.pick("=", "+="), k.sum(f"{source}[q]"), target="*p")
    return k.loop("j", *starts, k.loop("i", statement, "p += m;", "q += m;"))


def window(k: Kernel) -> str:
    """A filter with a window of constant size, which is unrolled whole."""
    k.margin = k.pick(1, 1, 2)
    k.settle(2)
    source = k.at(k.array("i", "j"), "i + u", "j + v")
    weight = f"((v + 6) * {k.number()} - u * {k.number()})"
    if k.chance(0.4):
        weight = k.at(k.array("j"), f"v + {k.margin}")
    taps = f"s += {source} * {weight};"
    for name, reach in ("v", k.margin), ("u", 1):
        taps = k.loop(name, taps, low=str(-reach), high=str(reach + 1))
    first = f"{k.scalar('s')} = 0;"
    last = k.main_statement(Store(k.array("i", "j"), "i", "j"), "=", "s")
    return k.nest(k.pick("ji", "ji", "ji", "ij"), first, taps, last)


def rising(k: Kernel, name: str, low: str, high: str, *body: str) -> str:
    """A loop that a recurrence needs to run upwards, but that now and then does not."""
    loop = k.loop(name, *body, low=low, high=high)
    return loop if "--)" not in loop.partition("\n")[0] or k.chance(0.3) else rising(k, name, low, high, *body)


def elimination(k: Kernel) -> str:
    """A factorisation, in each order of its loops: restatement, and splitting at a block's end."""
    k.sizes.update(j="n", k="n")
    k.settle(3)
    k.extents["n"] *= 2
    a, n = k.array("i", "j"), k.bounds["n"]
    is_symmetric = k.chance(0.25)
    other = k.at(a, "j", "k") if is_symmetric else k.at(a, "k", "j")
    value = f"{k.number(0.01)} * {k.at(a, 'i', 'k')} * {other}"
    update = k.main_statement(Store(a, "i", "j"), "-=", value)
    row = rising(k, "j", "k + 1", "i + 1" if is_symmetric else n, update)

    def scale(column: str) -> str:
        return f"{k.at(a, 'i', column)} *= {k.number()} + {k.number()} * {k.at(a, column, column)};"

    def below(*body: str, pivot: str = "k") -> str:
        return rising(k, "i", f"{pivot} + 1", n, *body)

    return k.pick(
        rising(k, "k", "0", n, below(scale("k")), below(row)),
        rising(k, "k", "0", n, below(scale("k"), row)),
        rising(k, "k", "0", n, below(scale("k")), rising(k, "j", "k + 1", n, below(update))),
        rising(k, "i", "0", n, rising(k, "k", "0", "i", scale("k"), row)),
        rising(k, "j", "0", n, rising(k, "k", "0", "j", below(update)), below(scale("j"), pivot="j")),
    )


def keep_better(k: Kernel, target: str, value: str) -> str:
    """An update that takes the lesser or the greater, or that only looks as if it did."""
    relation = k.pick("<", "<=", ">", ">=")
    return k.pick(
        f"if ({value} {relation} {target}) {target} = {value};",
        f"{target} = {target} {relation} {value} ? {target} : {value};",
        f"{target} = {value} {relation} {target} ? {value} : {target};",
        f"{target} = {value} {relation} {target} ? {value} + 1 : {target};",
    )


def closure(k: Kernel) -> str:
    """Shortest paths, and recurrences over intervals: splitting, and rows of updates."""
    k.sizes.update(j="n", k="n")
    k.settle(3)
    k.extents["n"] *= 2
    a, n = k.array("i", "j"), k.bounds["n"]
    target = k.at(a, "i", "j")
    if k.chance(0.4):
        update = keep_better(k, target, f"{k.at(a, 'i', 'k')} + {k.at(a, 'k', 'j')}")
        return k.nest(k.pick("kij", "kij", "ikj"), update)
    value = f"{k.at(a, 'i', 'k')} + {k.at(a, 'k + 1', 'j')}"
    steps = [keep_better(k, target, value)]
    if k.chance(0.3):
        steps = [f"{k.scalar('s')} = {value};", keep_better(k, target, "s")]
    first = k.pick(f"{target} = {k.input('i', 'j')};", keep_better(k, target, k.at(a, "i", "j - 1")))
    row = rising(k, "j", "i + 1", n, first, rising(k, "k", k.pick("i", "i + 1"), "j", *steps))
    k.iterators.add("i")
    return f"for ({'' if k.declares_first else 'int '}i = {n} - 1; i >= 0; i--)\n{row}"


def edges(k: Kernel) -> str:
    """Neighbours that stop at an edge or wrap around it, and tests for the edge: splitting."""
    k.settle(2)
    store = Store(k.array("i", "j"), "i", "j")
    source, m = store.array if k.chance(0.2) else k.array("i", "j"), f"({k.bounds['m']})"
    columns = ["j", "j == 0 ? j : j - 1", f"j == {m} - 1 ? j : j + 1", f"(j + 1) % {m}"]
    columns += [f"j > 0 ? j - 1 : {m} - 1", f"j + 2 < {m} ? j + 2 : j"]
    row = k.pick("i", "i", "i > 0 ? i - 1 : i")
    terms = [k.at(source, k.pick("i", row), each) for each in k.random.sample(columns, 3)]
    first = []
    if k.chance(0.4):
        first, terms[0] = [f"{k.scalar('s')} = {terms[0]};"], "s"
    statement = k.main_statement(store, "=", k.sum(*terms))
    edge = f"if (j == 0 || j == {m} - 1) {k.at(store.array, 'i', 'j')} = {terms[0]}; else "
    return k.nest("ij", *first, edge * k.chance(0.3) + statement)


def search(k: Kernel, source: str) -> str:
    """An extreme and its place. Few values differ, so there are ties."""
    kind = k.pick("int", "unsigned", "double", "float")
    few = f"(int)({source} * 9)" if k.is_floating else f"(int)({source} % 9u)"
    k.locals.append(f"{kind} s = {k.pick(0, 4, 8)}; long place = -1;")
    k.after.append("keep(place);")
    sides = k.random.sample(["s", "v"], 2)
    test = f"{sides[0]} {k.pick('<', '>', '<=', '>=')} {sides[1]}"
    steps = k.random.sample(["s = v;", "place = (long)i * 1000 + (long)j;"], 2)
    return k.nest("ji", f"{kind} v = {few};", f"if ({test}) {{ {' '.join(steps)} }}")


def reduction(k: Kernel) -> str:
    """Numbers folded into one down the columns, or a running sum beside other work."""
    k.settle(2)
    source = k.at(k.array("i", "j"), "i", "j")
    k.after.append("keep(s);")
    if k.chance(0.3):
        return search(k, source)
    if k.is_floating and k.chance(0.3):
        k.locals.append(f"{k.real} s = 0;")
        last = k.main_statement(Store(k.array("i", "j"), "i", "j"), "=", k.sum("d", source))
        value = k.sum(*(k.input("i", "j") for _ in range(4)))
        return k.nest("ij", f"{k.scalar('d')} = {value};", "s += d * d;", last)
    k.locals.append(f"{k.pick('int', 'unsigned', 'long')} s = 1;")
    value = f"(int)({source} * 50)" if k.is_floating else f"(int)({source} % 251u)"
    updates = [f"s {operator}= {value};" for operator in "+-^|"]
    updates += [f"s = {value} + s - 100;", f"s = {value} - s;", f"if ({value} > 99) s++;"]
    updates += [keep_better(k, "s", f"({value} + i)"), f"s += s > {value};"]
    return k.nest("ji", *k.random.sample(updates, k.pick(1, 1, 1, 2)))


# With their weights. The deep nests take several times as long to plan and to compile.
SHAPES: dict[Callable[[Kernel], str], int] = {
    product: 7,
    transpose: 28,
    stencil: 8,
    triangle: 10,
    recurrence: 12,
    scratch: 9,
    pipeline: 13,
    walk: 9,
    window: 2,
    elimination: 3,
    closure: 3,
    edges: 6,
    reduction: 6,
}
