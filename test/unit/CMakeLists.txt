pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Each *_test.c is a program of its own; the other sources are helpers that all of them may use.
file(GLOB tests CONFIGURE_DEPENDS *_test.c)
file(GLOB helpers CONFIGURE_DEPENDS *.c)
list(FILTER helpers EXCLUDE REGEX "_test\\.c$")
# Built once: clang-tidy reads a file again for each time that it is compiled.
add_library(test-helpers STATIC ${helpers})
target_link_libraries(test-helpers PUBLIC footprint-lib-driver)

foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE test-helpers footprint-lib-c PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
target_link_libraries(reorder_test PRIVATE footprint-reorder)

add_executable(random-nest programs/random_nest_main.c)
target_link_libraries(random-nest PRIVATE test-helpers)
add_executable(sweep-sizes programs/sweep_sizes_main.c)
target_link_libraries(sweep-sizes PRIVATE test-helpers footprint-lib-c)
