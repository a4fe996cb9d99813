add_executable(footprint-command
  analyze.c annotate.c arguments.c machine.c main.c optimize.c output.c simulate.c)
target_sources(footprint-command PRIVATE colour.c database.c flags.c intel.c invocation.c)
target_sources(footprint-command PRIVATE progress.c project.c workers.c)
target_sources(footprint-command PRIVATE corun.c partition.c predict.c report.c)
set_target_properties(footprint-command PROPERTIES OUTPUT_NAME footprint)
target_link_libraries(footprint-command PRIVATE footprint-lib-api)
target_sources(footprint-command PRIVATE cc.c profile.c program.c)
set_property(SOURCE cc.c PROPERTY COMPILE_DEFINITIONS FOOTPRINT_CLANG="${FOOTPRINT_LLVM_BINDIR}/clang")
