// Which machine is chosen when the options name none.
//
// The small cores come first and share a larger L2. The cpuset hides the large one, whose L2 reports
// no line.
// RUN: env HWLOC_XMLFILE=%S/Inputs/mixed-cores.xml footprint machine | FileCheck %s --check-prefix=MIXED
// MIXED: "bytes": 49152,
// MIXED: "bytes": 1310720,
// MIXED-NEXT: "line_bytes": 64,
//
// RUN: clang -shared -fPIC %S/Inputs/no-binding.c -o %t.so
// RUN: env LD_PRELOAD=%t.so footprint machine | grep '"caches"'
//
// DEFINE: %{bare} = env HWLOC_SYNTHETIC='core:2 pu:1'
// DEFINE: %{tiny} = env HWLOC_SYNTHETIC='l1d:1(size=1024) pu:1'
// RUN: %{bare} footprint machine | grep '"name": "generic'
// RUN: %{bare} clang -O1 -fplugin=%plugin -Rpass=footprint -c %s -o %t.o 2>&1 | grep 'remark: .*reordered'
//
// DEFINE: %{caches} = grep -A1 '"kind": "cache"'
// DEFINE: %{analyze} = %{tiny} footprint analyze --format json
// RUN: %{analyze} %s -- --target=aarch64-apple-darwin | %{caches} | grep '"bytes": 1048576,'
// RUN: %{analyze} %s -- -target x86_64-w64-mingw32 | %{caches} | grep '"bytes": 16777216,'
// RUN: %{analyze} %s -- --target=riscv64-linux-gnu | %{caches} | grep '"bytes": 524288,'
// RUN: %{analyze} %s -- --target=$(clang -dumpmachine) | %{caches} | grep '"bytes": 1024,'
// RUN: %{analyze} %s --machine host -- --target=riscv64-linux-gnu | %{caches} | grep '"bytes": 1024,'
// RUN: mkdir -p %t.build
// RUN: echo '[{"directory": ".", "file": "%s", "command": "aarch64-none-elf-gcc -c %s"}]' \
// RUN:   > %t.build/compile_commands.json
// RUN: %{analyze} -p %t.build | %{caches} | grep '"bytes": 1048576,'
// RUN: %{analyze} -p %t.build %s | %{caches} | grep '"bytes": 1048576,'
//
// RUN: clang --target=aarch64-none-elf -O1 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %{tiny} opt -load-pass-plugin %plugin -passes='print<footprint;format=json>' -disable-output %t.ll \
// RUN:   | %{caches} | grep '"bytes": 1048576,'

void add(double a[restrict 900][900], double b[restrict 900][900])
{
  for (int j = 0; j < 900; j++)
    for (int i = 0; i < 900; i++)
      a[i][j] += b[i][j];
}
