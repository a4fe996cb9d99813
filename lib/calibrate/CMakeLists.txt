# The kernels are built once for each instruction set, and optimised whatever the build type.
function(footprint_add_kernels name label vector_bytes)
  add_library(footprint-kernels-${name} OBJECT kernels.c)
  target_include_directories(footprint-kernels-${name} PRIVATE ..)
  target_compile_definitions(footprint-kernels-${name} PRIVATE
    FP_KERNELS=fp_${name}_kernels FP_KERNEL_LABEL="${label}" FP_KERNEL_BYTES=${vector_bytes})
  target_compile_options(footprint-kernels-${name} PRIVATE -O2 -ffp-contract=fast -fno-fast-math
    -fno-tree-vectorize -fno-tree-slp-vectorize -fno-sanitize=all -fno-lto -falign-loops=64 ${ARGN})
  target_sources(footprint-lib-calibrate PRIVATE $<TARGET_OBJECTS:footprint-kernels-${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  footprint_add_kernels(plain "SSE2" 16 -mno-avx)
  footprint_add_kernels(avx "AVX" 32 -mavx -mno-fma -mno-avx2)
  footprint_add_kernels(avx2 "AVX2 with FMA" 32 -mavx2 -mfma)
  footprint_add_kernels(avx512 "AVX-512 with FMA" 64 -mavx512f -mfma)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  footprint_add_kernels(plain "NEON with FMA" 16)
else()
  footprint_add_kernels(plain "the compiler's default" 16)
endif()
