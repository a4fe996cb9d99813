# A plugin of its own, so that profiling a program does not also optimise it.
add_library(footprint-instrument MODULE Indirection.cpp Mark.cpp Plugin.cpp Record.cpp)
set_target_properties(footprint-instrument PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/footprint)
target_include_directories(footprint-instrument PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(footprint-instrument PRIVATE Footprint::LLVM)
target_compile_definitions(footprint-instrument PRIVATE NDEBUG FOOTPRINT_VERSION="${PROJECT_VERSION}")
target_compile_options(footprint-instrument PRIVATE -fno-rtti -fno-exceptions -Wno-deprecated-declarations
                       $<$<CONFIG:Release>:-O1>)
