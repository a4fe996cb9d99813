# The C code under ASan and UBSan, in a build folder of its own: see utils/build --sanitized.

set(FOOTPRINT_SANITIZE "" CACHE PATH "Build under ASan and UBSan, with the C++ of this ordinary build folder")
if(NOT FOOTPRINT_SANITIZE)
  return()
endif()

file(GLOB object_list ${FOOTPRINT_SANITIZE}/plugin-objects-*.txt)
if(NOT object_list OR NOT CMAKE_C_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "FOOTPRINT_SANITIZE needs Clang and an ordinary build. Run utils/build --sanitized.")
endif()
list(GET object_list 0 object_list)

# A shared runtime, because the tests preload it into the programs that load the plugin.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
                OUTPUT_VARIABLE FOOTPRINT_ASAN OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
get_filename_component(runtime_dir ${FOOTPRINT_ASAN} DIRECTORY)
add_compile_options(-O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_definitions(FP_SANITIZED)
add_link_options(-fsanitize=address,undefined -shared-libsan LINKER:-rpath,${runtime_dir})

function(footprint_add_sanitized_plugin)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${object_list})
  file(STRINGS ${object_list} objects ENCODING UTF-8)
  set_source_files_properties(${objects} PROPERTIES GENERATED ON)
  add_library(footprint-plugin MODULE ${objects})
  set_target_properties(footprint-plugin PROPERTIES OUTPUT_NAME footprint PREFIX "" LINKER_LANGUAGE CXX)
  target_link_libraries(footprint-plugin PRIVATE footprint-lib-driver ${CMAKE_DL_LIBS})
  target_link_options(footprint-plugin PRIVATE LINKER:-z,lazy)
  # The profiler's plugin has no C.
  set(instrument lib/footprint/footprint-instrument.so)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/footprint)
  file(CREATE_LINK ${FOOTPRINT_SANITIZE}/${instrument} ${PROJECT_BINARY_DIR}/${instrument} SYMBOLIC)
endfunction()
