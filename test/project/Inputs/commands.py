"""Analyses a build with one file for each command. A file compiles only if its condition holds."""

import json
import platform
import subprocess
import sys
from pathlib import Path

FOREIGN = "-flto=4 -mtune=nonesuch -fsanitize=bounds-strict -fdiagnostics-format=json -fipa-pta"
PACKED = "sizeof(struct { char c; double d; })"
CASES = [
    (f"gcc {FOREIGN} -funsigned-char -mrecord-mcount -fshort-enums", "(char)-1 > 0 && sizeof(E) == 1"),
    ("gcc -mfpmath=nonesuch -std=c99 -ffreestanding", "__STDC_VERSION__ == 199901 && !__STDC_HOSTED__"),
    ("gcc -finput-charset=ISO-8859-1 -fpack-struct", f"{PACKED} == 9"),
    ("gcc --param l1-cache-size=32 -dumpbase k.c -DA=1 -aux-info k.c -fno-builtin",
     "A && !__has_builtin(malloc)"),
    ("gcc -march=nonesuch -z now -fwrapv missing.so -D A=1", "A"),
    ("""gcc '-DA=(1 + 1)' -DB=\\"b\\" "-DC=\\"c d\\"" """, "A == 2 && sizeof B == 2 && sizeof C == 4"),
    ("CCACHE_DIR=/x/cc ccache distcc gcc @outer.rsp", "OUTER && sizeof INNER == 4"),
    ("distcc -DA=1", "A"),
    ("icx -xHost -ipo -diag-disable 10441 -fp-model precise -qopenmp -Zp4", f"{PACKED} == 12"),
    ("icc -ffast-math -fp-model=strict -axAVX -opt-report 5 -openmp", "!__FINITE_MATH_ONLY__"),
    ("ccache /opt/bin/aarch64-linux-gnu-gcc-12 -mlow-precision-div -march=armv8-a+crc",
     "__aarch64__ && __ARM_FEATURE_CRC32"),
    ("tools/bin/arm-none-eabi-gcc -mcpu=cortex-m4 -specs=nano.specs -include board.h", "BOARD"),
    ("clang -march=rv32imac -fipa-pta --target=riscv32-none-elf", "__riscv_xlen == 32"),
]
if platform.machine() == "x86_64":
    CASES += [
        ("gcc -mtune=intel -m32 -march=haswell", "sizeof(long) == 4 && __AVX2__"),
        ("icx -xCORE-AVX512", "__AVX512F__"),
        ("icx -xSAPPHIRERAPIDS", "__AMX_TILE__"),
    ]
OTHER_LANGUAGES = ["g++", "icpx -xHost", "gcc -x c++"]
FILES = {
    "compile_flags.txt": "-DA=0",
    "outer.rsp": "-DOUTER=1\n@inner.rsp @outer.rsp",
    "inner.rsp": "'-DINNER=\"a b\"'",
    "k.c": "",
    "tools/bin/arm-none-eabi-gcc": "",
    "tools/arm-none-eabi/include/board.h": "#define BOARD 1",
}


def main() -> None:
    folder = Path(sys.argv[1])
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    entries = []
    for number, (command, condition) in enumerate(CASES + [(each, "0") for each in OTHER_LANGUAGES]):
        name = f"case{number:02}.c"
        text = f'typedef enum {{ ONE }} E;\n_Static_assert({condition}, "");\nchar *s = "\xe9";\n'
        (folder / name).write_text(text, "latin-1")
        entries.append({"directory": str(folder), "file": name, "command": f"{command} -c {name}"})
    (folder / "compile_commands.json").write_text(json.dumps(entries))
    analyze = ["footprint", "analyze", "-p", str(folder), "-j", "1", "--format", "json"]
    done = subprocess.run(analyze, capture_output=True, text=True)
    counts = json.loads(done.stdout or "{}").get("files")
    if done.stderr or counts != {"analysed": len(CASES), "other_languages": len(OTHER_LANGUAGES)}:
        sys.exit(f"{counts}\n{done.stderr}")
    print("every command was read")


if __name__ == "__main__":
    main()
