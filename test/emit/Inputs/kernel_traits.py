"""Ways of writing a kernel in which its text means something other than it seems to.

Each trait is harmless in some programs. In others, an optimiser that overlooks it changes the
result: mostly a bound is cut short, or a read turns out to be of the array that is being written.
"""

from collections.abc import Callable

from kernel import Array, Kernel, Store

Trait = Callable[[Kernel], None]

# VARIANT is defined in some builds of the output, and never when it is written.
CONDITIONS = [
    *["#ifdef VARIANT", "#if defined(VARIANT) && VARIANT > 0", "#ifndef VARIANT"] * 2,
    *["#ifndef __clang__", "#if __GNUC__ >= 5", "#ifdef __OPTIMIZE__", "#ifdef __FMA__"],
    *["#ifdef _OPENMP", "#ifdef NDEBUG"],
]
# Names that new code might want for itself.
LIKELY_NAMES = ["use_new_loops", "i_tile", "j_tile", "j_last", "i_block", "A_begin", "row", "c0"]
LIKELY_MACROS = ["unroll", "disable", "vectorize", "ivdep", "aligned", "unused", "FP_MIN"]


def cut_bound(k: Kernel, amount: str) -> None:
    """Shorten the loops over one size by an amount that is never negative."""
    k.bounds[k.pick("n", k.sizes["j"] if k.chance(0.3) else "n")] += f" - {amount}"


def diagonal(k: Kernel, array: Array, store: Store) -> str:
    """Return a neighbour whose order against the store changes when two loops swap."""
    up, down = k.pick(("-", "+"), ("+", "-"))
    return k.at(array, f"{store.row} {up} 1", f"{store.column} {down} 1")


def either(k: Kernel, first: str, second: str) -> str:
    return f"{k.pick(*CONDITIONS)}\n{first}\n#else\n{second}\n#endif"


def hidden_constant(k: Kernel) -> None:
    """A helper returns a constant whose name means something else at the loops."""
    outer = k.pick("enum { CUT@ = 1 };", "static const int CUT@ = 1;", "int CUT@ = 1;")
    k.helpers += [outer, "static int cut@(void) { return CUT@; }"]
    cut_bound(k, "cut@()")
    inner = k.pick("enum { CUT@ = 9 };", "int CUT@ = 9;", "typedef char CUT@[9];", "macro", "")
    if inner == "macro":
        k.helpers.append("#define CUT@ 9")
    elif inner:
        k.pick(k.locals, k.inner).append(inner)
        k.after.append("keep(sizeof(CUT@));")


def hidden_type(k: Kernel) -> None:
    """The name of the variables' type means something else at the loops."""
    k.use_floating()
    k.declares_first = True
    if k.chance(0.7):
        name = k.element_name = k.scalar_name = "real@"
        other = "float" if k.element == "double" else "double"
    else:
        name, other = "count@", "signed char"
        k.iterator_name = name
        k.types.append("typedef int count@;")
    k.inner.append(k.pick(*[f"typedef {other} {name};"] * 2, f"int {name} = 1;"))
    k.after.append(f"keep(sizeof({name}));")


def hidden_variable(k: Kernel) -> None:
    """A local, or a helper's parameter, has the name of a global or of an iterator."""
    k.helpers.append(f"{k.real} gain@ = {k.number()};")
    name = k.pick("gain@", "i", "j", "n")
    body = k.pick(f"{name} + 1", f"{name} * gain@")
    k.helpers.append(f"static {k.real} scaled@({k.real} {name}) {{ return {body}; }}")
    k.wrappers.append("scaled@")
    k.pick(k.locals, k.inner).append(f"{k.element} gain@ = {k.number()};")
    k.terms.append(lambda store: "gain@")


def hidden_in_loop(k: Kernel) -> None:
    """A variable in the loop's body has the name of a size, or of one that is read afterwards."""
    name = k.pick("trim", "held")
    if name == "held":
        k.locals.append(f"{k.real} held = 1;")
        k.after.append("keep(held);")
    k.beside.append(
        k.pick(
            *[lambda s: f"{k.element} {name} = {k.input(s.row, s.column)};"] * 3,
            lambda s: f"long {name} = {s.row} + 1;",
            lambda s: f"enum {{ {name} = 2 }};",
        )
    )
    k.terms.append(lambda store: name)


def hidden_size(k: Kernel) -> None:
    """An inner size hides the one that gave the arrays their extents."""
    k.allow_layouts("fixed", "global", "variable", "rows")
    size = k.pick("n", "m")
    k.locals.append(f"int fewer = {size} - {k.pick(1, 4)};")
    k.inner.append(f"int {size} = fewer;")


def likely_name(k: Kernel) -> None:
    """The user has taken a name that new code might want."""
    if k.chance(0.4):
        name = k.pick(*LIKELY_MACROS)
        k.helpers.append(f"#define {name} 3")
        k.end.append(f"#undef {name}")
    else:
        name = k.pick(*LIKELY_NAMES)
        if k.chance(0.3):
            k.renamed.setdefault(k.pick("i", "j", "s"), name)
            return
        k.locals.append(f"int {name} = m + 2;")
    k.terms.append(lambda store: name)


def old_style(k: Kernel) -> None:
    """A definition without a prototype converts its arguments itself."""
    form = k.pick("test", "value", "kernel")
    if form == "kernel":
        k.is_old_style = True
    elif form == "test":
        narrow = k.pick("unsigned char", "signed char", "int")
        k.helpers.append(f"static int low@(x) {narrow} x; {{ return x; }}")
        k.guards.append(lambda store: f"low@((int){store.row} + 220) > {store.column}")
    else:
        k.use_floating()
        k.helpers.append("static double rounded@(x) float x; { return x; }")
        k.wrappers.append("rounded@")


def line_number(k: Kernel) -> None:
    """__LINE__ in the loops, or after them."""
    k.helpers.append("#define HERE@ (__LINE__ % 7)")
    spelling = k.pick("(__LINE__ % 7)", "HERE@", "(__builtin_LINE() % 7)", "")
    k.after.append("keep(__LINE__);")
    if spelling:
        k.terms.append(lambda store: spelling)


def conditional_neighbour(k: Kernel) -> None:
    """A macro reads the stored element in one build, and its neighbour in another."""
    k.margin = 1

    def term(store: Store) -> str:
        own = Store(store.array, "(y)", "(x)")
        bodies = diagonal(k, store.array, own), k.at(store.array, own.row, own.column)
        k.helpers.append(either(k, *(f"#define NEAR@(y, x) {body}" for body in bodies)))
        return f"NEAR@({store.row}, {store.column})"

    k.terms.append(term)


def conditional_constant(k: Kernel) -> None:
    """A bound, an offset or a step has two definitions."""
    form, name = k.pick(
        ("#define BY@ %s", "BY@"),
        ("#define BY@ 0 + %s", "(BY@)"),
        ("#define by@() %s", "by@()"),
        ("enum { BY@ = %s };", "BY@"),
        ("static const int by@ = %s;", "by@"),
        ("static int by@(void) { return %s; }", "by@()"),
    )
    definitions = [form % 1, form % 0]
    if "()" in name and k.chance(0.4):
        definitions[0] = "int by@(void);"
        k.support.append("int by@(void) { return 1; }")
    k.helpers.append(either(k, *definitions))
    use = k.pick("bound", "inputs", "neighbour", "step")
    if use == "bound":
        cut_bound(k, name)
    elif use == "step":
        k.step = f" += 1 + {name}"
    elif use == "inputs":
        k.margin, k.offset = 1, name
    else:
        k.margin = 1
        k.terms.append(lambda s: k.at(s.array, f"{s.row} - {name}", f"{s.column} + {name}"))


def conditional_type(k: Kernel) -> None:
    """The elements, the scalars or the iterators have two types."""
    k.use_floating()
    name = k.pick("real@", "real@", "sum@", "index@")
    types = ["long", "int"] if name == "index@" else k.random.sample(["float", "double"], 2)
    k.types.append(either(k, *(f"typedef {each} {name};" for each in types)))
    if name == "index@":
        k.iterator_name = name
    else:
        k.element_name, k.scalar_name = "real@", name


def conditional_code(k: Kernel) -> None:
    """In another build a helper counts its calls, arguments overlap, or an iterator is read."""
    k.use_floating()
    form = k.pick("helper", "macro", "restrict", "afterwards")
    if form == "restrict":
        k.types.append("#ifdef VARIANT\n#define ALONE@\n#else\n#define ALONE@ __restrict\n#endif")
        k.qualifier, k.is_restrict = "ALONE@", "-DVARIANT" not in k.build.compiler
    elif form == "afterwards":
        k.declares_first = True
        k.after.append(f"{k.pick(*CONDITIONS)}\nkeep(i), keep(j);\n#endif")
    else:
        text = "static double tap@(double x) { return %s; }"
        text = text if form == "helper" else "#define tap@(x) (%s)"
        k.helpers.append(either(k, text % "counted(x)", text % "x"))
        k.wrappers.append("tap@")


def second_name(k: Kernel) -> None:
    """Another name for the stored array, or for one like it."""
    k.margin = 1
    k.allow_layouts("global")
    forms = [
        'extern {real} twin@{extents} __attribute__((__alias__("{name}")));',
        'static {real} twin@{extents} __attribute__((__weakref__("{name}")));',
        "{real} (*twin@){row} = {name};",
    ]
    if k.build.is_clang:  # GCC itself takes two labelled declarations for two objects.
        forms.append('extern {real} twin@{extents} __asm__("{name}");')
        far = "__typeof__(**{name}) __attribute__((__address_space__(1)))"
        forms.append("#define twin@ ((%s (*){row}){name})" % far)

    def term(store: Store) -> str:
        array = store.array if k.chance(0.5) else k.array(store.row, store.column)
        rows, row = k.extents_of(array)
        form = k.pick(*forms)
        k.helpers.append(form.format(real=k.real, name=array.name, extents=rows + row, row=row))
        return diagonal(k, Array("twin@", array.sizes, "global"), store)

    k.terms.append(term)


def replaced_definition(k: Kernel) -> None:
    """What the file shows of a function or a constant is not what the linker takes."""
    k.use_floating()
    form = k.pick("function", "constant", "constant", "builtin")
    if form == "constant":
        qualifier = k.pick("", "const ")
        k.helpers.append(f"__attribute__((__weak__)) {qualifier}int less@ = 0;")
        k.support.append(f"{qualifier}int less@ = 3;")
        cut_bound(k, "less@")
    elif form == "function":
        k.helpers.append("__attribute__((__weak__)) double hook@(double x) { return x; }")
        k.support.append("double hook@(double x) { return counted(x); }")
        k.wrappers.append("hook@")
    else:
        name = k.pick("infl", "huge_val", "powi", "fabs")
        if name == "fabs":
            k.locals.append("double (*fabs)(double) = counted;")
        else:
            k.helpers.append(f"double {name}(double);")
        k.wrappers.append(name)


def helper_attribute(k: Kernel) -> None:
    """A helper is const, pure or inlined. A pure one may read the stored array."""
    attribute = k.pick("__const__", "__pure__", "__always_inline__", "__noinline__, __const__")
    head = f"static {'__inline__ ' * ('noinline' not in attribute)}__attribute__(({attribute}))"
    if attribute != "__pure__":
        k.helpers.append(f"{head} {k.real} bent@({k.real} x) {{ return {k.sum('x')} + 1; }}")
        k.wrappers.append("bent@")
        return
    k.margin = 1
    k.allow_layouts("global")

    def term(store: Store) -> str:
        element = diagonal(k, store.array, Store(store.array, "y", "x"))
        k.helpers.append(f"{head} {k.real} peek@(long y, long x) {{ return {element}; }}")
        return f"peek@({store.row}, {store.column})"

    k.terms.append(term)


def kernel_attribute(k: Kernel) -> None:
    """The kernel is inlined, or its arrays are restrict, or it has some other attribute."""
    attribute = k.pick("noinline", "cold", "hot", "flatten", "nothrow", "weak", "no_instrument_function", "used")
    k.specifiers = f"__attribute__((__{attribute}__)) "
    if k.chance(0.35):
        k.specifiers = "static __inline__ __attribute__((__always_inline__)) "
    if k.chance(0.6):
        k.qualifier, k.is_restrict = "__restrict", True


def type_attribute(k: Kernel) -> None:
    """Alignments and modes, which a copy of a variable or an array of such copies must respect."""
    form = k.pick("array", "scalar", "element", "iterator")
    if form == "array":
        k.allow_layouts("global")
        k.array_attribute = f" __attribute__((__aligned__({k.pick(16, 64, 4096)})))"
    elif form == "scalar":
        k.scalar_name = "padded@"
        k.types.append(f"typedef {k.element} padded@ __attribute__((__aligned__(32)));")
    elif form == "iterator":
        k.iterator_name = "narrow@"
        mode = k.pick("__HI__", "__DI__")
        k.types.append(f"typedef int narrow@ __attribute__((__mode__({mode})));")
    elif not any("real@" in line for line in k.types):
        k.element_name = "real@"
        attribute = k.pick("__may_alias__", "__aligned__(1)")
        k.types.append(f"typedef {k.element} real@ __attribute__(({attribute}));")


def variable_attribute(k: Kernel) -> None:
    """A variable in the loop's body is a register, is aligned, or has a function to clean it up."""
    specifier = k.pick("register", "const", "__attribute__((__aligned__(64)))", "cleanup")
    k.helpers.append(f"typedef {k.real} own@;")
    if specifier == "cleanup":
        k.helpers.append("static void note@(own@ *x) { keep(*x); }")
        specifier = "__attribute__((__cleanup__(note@)))"
    k.beside.append(lambda s: f"{specifier} own@ x = {k.input(s.row, s.column)};")
    k.terms.append(lambda store: "x")


def remainder(k: Kernel) -> None:
    """Remainders and quotients, in subscripts and in tests."""
    k.allow_layouts("fixed", "global")

    def subscript(name: str) -> str:
        size = k.sizes[name]
        extent = "ROWS@" if size == "n" else "COLUMNS@"
        wraps = [f"({name} + {k.pick(1, 5)}) % {extent}"]
        wraps += [f"({name} + 1) % {size}"] * 2 * (k.bounds[size] == size)
        return k.pick(*wraps, f"{name} % {k.pick(2, 3, 16)}", f"{name} / 2", f"{name} & 7")

    if k.chance(0.3):
        test = f"% {k.pick(2, 3)} {k.pick('== 0', '!= 1', '!= -1')}"
        k.guards.append(lambda s: f"({s.row} {k.pick('+', '-')} {s.column}) {test}")
    else:
        k.terms.append(lambda store: indirect_read(k, store, subscript))


def select(k: Kernel) -> None:
    """?: in subscripts, on iterators and on data."""
    k.allow_layouts("fixed", "global")

    def subscript(name: str) -> str:
        # The body may declare another "trim".
        last = k.bounds[k.sizes[name]].removesuffix(" - trim") + " - 1"
        clamps = f"{name} > 0 ? {name} - 1 : 0", f"{name} < {last} ? {name} + 1 : {last}"
        return k.pick(*clamps, f"{name} == 0 ? {last} : {name} - 1", f"{name} < 9 ? {name} : 9")

    def choice(store: Store) -> str:
        own, other = k.at(store.array, store.row, store.column), k.input(store.row, store.column)
        test = k.pick(f"{own} > {other}", f"{store.row} < {store.column}", f"{store.column} % 2")
        return f"({test} ? {own} : {other})"

    k.terms.append(k.pick(choice, lambda store: indirect_read(k, store, subscript)))


def indirect_read(k: Kernel, store: Store, subscript: Callable[[str], str]) -> str:
    """Return an element of the stored array or of another, with one subscript changed."""
    array = store.array if k.chance(0.25) else k.array(store.row, store.column)
    if k.chance(0.5):
        return k.at(array, subscript(store.row), store.column)
    return k.at(array, store.row, subscript(store.column))


def contractible(k: Kernel) -> None:
    """Products that a compiler may fuse with a sum, or compute outside a loop, or fold."""
    k.use_floating()
    k.terms.append(
        k.pick(
            lambda s: f"({k.input(s.row)} * {k.number()} + {k.input(s.row, s.column)})",
            lambda s: f"({s.row} * {k.number()} - {s.column} * {k.number()})",
            lambda s: f"{k.input(s.row, s.column)} * {k.input(s.column)}",
        )
    )


def product_of_locals(k: Kernel) -> None:
    """A local hides that a factor is invariant in a loop, or that two products are one."""
    k.use_floating()

    def declare(s: Store) -> str:
        along = k.pick(s.row, s.column)
        value = k.pick(k.input(along), f"{k.input(along)} - {k.number()}", along, k.input(s.row, s.column))
        return f"{k.element} factor = {value}, twice = factor * {k.pick('factor', k.number())};"

    k.beside.append(declare)
    k.terms.append(lambda s: k.pick("(twice + 1)", "(twice - factor * factor)", "twice * factor"))


def mixed_precision(k: Kernel) -> None:
    """A value is rounded to float by a cast, a local or a helper, and widened again."""
    k.element = "double"
    form = k.pick("cast", "local", "helper")
    if form == "local":
        k.beside.append(lambda s: f"float narrow = (float){k.input(s.row, s.column)};")
        k.terms.append(lambda s: "narrow")
    elif form == "helper":
        k.helpers.append("static float narrowed@(double x) { return (float)x; }")
        k.wrappers.append("narrowed@")
    else:
        k.terms.append(lambda s: f"(double)(float){k.input(s.row, s.column)}")


TRAITS: dict[str, list[Trait]] = {
    "scopes": [hidden_constant, hidden_type, hidden_variable, hidden_in_loop, hidden_size,
               likely_name, old_style, line_number],
    "#if": [conditional_neighbour, conditional_constant, conditional_type, conditional_code],
    "attributes": [second_name, replaced_definition, helper_attribute, kernel_attribute,
                   type_attribute, variable_attribute],
    "remainders and selects": [remainder, select],
    "products": [contractible, product_of_locals, mixed_precision],
}
