add_library(footprint-runtime STATIC runtime.c sieve.c)
target_include_directories(footprint-runtime PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(footprint-runtime PRIVATE _GNU_SOURCE)
# It goes into users' programs, whatever this build is for.
target_compile_options(footprint-runtime PRIVATE -O2 -fno-sanitize=all)

# A module has no soname, so libraries remember its path. Threads call it as they end, so it stays loaded.
add_library(footprint-shared-runtime MODULE $<TARGET_OBJECTS:footprint-runtime>)
set_target_properties(footprint-shared-runtime PROPERTIES OUTPUT_NAME footprint-runtime LINKER_LANGUAGE C
                      LINK_OPTIONS LINKER:-z,nodelete)
add_dependencies(footprint-shared-runtime footprint-runtime)
set_target_properties(footprint-runtime footprint-shared-runtime PROPERTIES
                      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/footprint
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/footprint)
foreach(product object library static program)
  configure_file(${product}.cfg ${PROJECT_BINARY_DIR}/lib/footprint/${product}.cfg COPYONLY)
endforeach()
