# Everything but the C front end. The plugin links this alone: it must not pull in libclang.
add_library(footprint-core STATIC)
target_include_directories(footprint-core PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(footprint-core PUBLIC _GNU_SOURCE FOOTPRINT_VERSION="${PROJECT_VERSION}")
target_link_libraries(footprint-core PUBLIC Footprint::LLVM PkgConfig::HWLOC PkgConfig::JANSSON m)

foreach(stage support formula machine calibrate region dependence source simulate reuse cache distance cost transform time layout
              runtime profile extrapolate sharing report emit api)
  add_subdirectory(${stage})
endforeach()
add_subdirectory(reorder)

add_subdirectory(driver)
