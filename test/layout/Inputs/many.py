"""Prints a program with many static arrays. usage: many.py SHAPE COUNT"""

import sys

shape, count = sys.argv[1], int(sys.argv[2])
is_square = shape.endswith("rows")
sizes, at = ("[512][512]", "[i][j]") if is_square else ("[100000]", "[p[i]]")
heads = "for (int j = 0; j < n; j++) " * is_square + "for (int i = 0; i < n; i++)"
# Partners are declared far apart.
pairs = [f"a{k}{at} * a{k + count // 2}{at}" for k in range(count // 2)]
print("double sum;")
if shape.startswith("statement"):
    print("static double " + ", ".join(f"a{k}{sizes}" for k in range(count)) + ";")
else:
    print("\n".join(f"static double a{k}{sizes};" for k in range(count)))
if shape.startswith("functions"):
    for k, pair in enumerate(pairs):
        print(f"void f{k}(int n, int *p) {{ {heads} sum = sum / 2 + {pair}; }}")
elif shape.startswith("loop"):
    print(f"void f(int n, int *p) {{ {heads} {{", *(f"sum += {pair};\n" for pair in pairs), "} }")
else:
    print("void f(int n, int *p) {", *(f"{heads} sum = sum / 2 + {pair};\n" for pair in pairs), "}")
