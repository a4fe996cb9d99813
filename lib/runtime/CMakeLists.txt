add_library(footprint-runtime STATIC runtime.c sieve.c)
# Traces have the same bursts.
target_sources(footprint-core PRIVATE sieve.c)
set_target_properties(footprint-runtime PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/footprint)
target_include_directories(footprint-runtime PRIVATE ..)
target_compile_definitions(footprint-runtime PRIVATE _GNU_SOURCE)
# It goes into users' programs, whatever this build is for.
target_compile_options(footprint-runtime PRIVATE -O2 -fno-sanitize=all)
configure_file(cc.cfg ${PROJECT_BINARY_DIR}/lib/footprint/cc.cfg COPYONLY)
