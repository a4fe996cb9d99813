configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${FOOTPRINT_LLVM_BINDIR}/lit -sv ${CMAKE_CURRENT_BINARY_DIR})

if(FOOTPRINT_SANITIZE)
  foreach(tool clang clang++ opt)
    configure_file(preload.in ${PROJECT_BINARY_DIR}/bin/${tool} @ONLY)
  endforeach()
endif()

add_subdirectory(unit)

# utils/fuzz links these. Here they only get the project's warnings, and flags for clang-tidy.
add_library(fuzz-targets OBJECT fuzz/machine.c fuzz/options.c fuzz/pragma.c)
target_link_libraries(fuzz-targets PRIVATE footprint-lib-driver)

# The examples, so that they get the project's warnings and clang-tidy finds their flags.
add_library(examples OBJECT ../docs/examples/matmul.c ../docs/examples/multigrid.c ../docs/examples/particles.c
                            ../docs/examples/project/misses.c)
target_link_libraries(examples PRIVATE footprint)
