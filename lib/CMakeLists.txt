# A library for each layer, which links only the layers above it. A layer's folders are in order too.
# test/layers checks the includes against these lines.
function(footprint_add_layer name)
  set(patterns ${ARGN})
  list(TRANSFORM patterns REPLACE ".+" "${name}/\\0/*.c")
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c ${patterns})
  # These are built once for each instruction set.
  list(FILTER sources EXCLUDE REGEX "/calibrate/kernels\\.c$")
  # The shared library needs all of the API's objects.
  if(name STREQUAL api)
    add_library(footprint-lib-${name} OBJECT ${sources})
  else()
    add_library(footprint-lib-${name} STATIC ${sources})
  endif()
  target_link_libraries(footprint-lib-${name} PUBLIC ${layer_above})
  set(layer_above footprint-lib-${name} PARENT_SCOPE)
endfunction()

find_package(Threads REQUIRED)
set(layer_above Footprint::LLVM PkgConfig::HWLOC PkgConfig::JANSSON Threads::Threads ${CMAKE_DL_LIBS} m)
footprint_add_layer(support)
footprint_add_layer(formula)
footprint_add_layer(machine)
footprint_add_layer(calibrate)
footprint_add_layer(region)
footprint_add_layer(dependence)
footprint_add_layer(simulate)
footprint_add_layer(model reuse misses regimes cost time sharing)
footprint_add_layer(optimize constants loops codegen layout)
footprint_add_layer(profile file measure extrapolate)
footprint_add_layer(report)
footprint_add_layer(driver)
# The plugin links those alone: it must not pull in libclang.
footprint_add_layer(c source emit)
footprint_add_layer(api)

target_include_directories(footprint-lib-support PUBLIC ${PROJECT_SOURCE_DIR}/include
                           ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR})
target_compile_definitions(footprint-lib-support PUBLIC _GNU_SOURCE FOOTPRINT_VERSION="${PROJECT_VERSION}")

# Traces have the same bursts as runs.
target_sources(footprint-lib-profile PRIVATE ${PROJECT_SOURCE_DIR}/runtime/profile/sieve.c)
# Vectorising these loops, which are a few trips long, only makes them slower.
set_property(SOURCE profile/measure/resolver.c profile/measure/view.c PROPERTY COMPILE_OPTIONS
             -fno-tree-vectorize -fno-tree-slp-vectorize)

target_compile_definitions(footprint-lib-c PRIVATE
  FOOTPRINT_CLANG_RESOURCES="${FOOTPRINT_LLVM_LIBDIR}/clang/${FOOTPRINT_LLVM_MAJOR}")
target_link_libraries(footprint-lib-c PUBLIC ${FOOTPRINT_LIBCLANG})

add_subdirectory(calibrate)
add_subdirectory(api)
