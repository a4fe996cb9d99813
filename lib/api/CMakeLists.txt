# The public C API. The command links its objects, and so runs without the shared library.
add_library(footprint SHARED)
target_link_libraries(footprint PRIVATE footprint-lib-api)
target_include_directories(footprint INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(footprint PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Only callers use this one, so nothing else would take its object from the archive.
target_link_options(footprint PRIVATE LINKER:--undefined=fp_options_new)
set_target_properties(footprint PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                           LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
