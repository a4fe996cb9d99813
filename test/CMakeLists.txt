configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${FOOTPRINT_LLVM_BINDIR}/lit -sv ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(unit)

# The examples, so that they get the project's warnings and clang-tidy finds their flags.
add_library(examples OBJECT ../docs/examples/matmul.c ../docs/examples/multigrid.c ../docs/examples/particles.c
                            ../docs/examples/project/misses.c)
target_link_libraries(examples PRIVATE footprint)
