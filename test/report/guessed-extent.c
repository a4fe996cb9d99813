// A size that only a buffer bounds is a guess, until it is given.
// RUN: footprint analyze %s --cache L1=32K:8 | FileCheck %s --check-prefix=TEXT
// RUN: footprint analyze %s --cache L1=32K:8 --format json | FileCheck %s --check-prefix=JSON
// RUN: footprint analyze %s --cache L1=32K:8 --format html | FileCheck %s --check-prefix=MARK
// RUN: rm -rf %t && mkdir %t
// RUN: echo '[{"directory": "%S", "file": "%s", "command": "cc -c %s"}]' > %t/compile_commands.json
// RUN: footprint analyze -p %t --cache L1=32K:8 | FileCheck %s --check-prefix=MARK
// RUN: footprint analyze %s --cache L1=32K:8 --param n=9 --format json | not grep guessed_parameters
// TEXT: n = 500 (a guess
// JSON: "guessed_parameters": {
// JSON-NEXT: "n": 500
// MARK: n = 500?

float scratch[500];
void keep(int n, const float *from)
{
  for (int i = 0; i < n; i++)
    scratch[i] = from[i];
}
