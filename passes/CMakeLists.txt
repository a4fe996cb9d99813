# Each folder uses only those before it.
set(folders support prepare rounding polly layout driver)
list(TRANSFORM folders APPEND /*.cpp OUTPUT_VARIABLE patterns)
file(GLOB sources CONFIGURE_DEPENDS ${patterns} driver/*.c)
add_library(footprint-plugin MODULE ${sources})
set_target_properties(footprint-plugin PROPERTIES OUTPUT_NAME footprint PREFIX "")
target_link_libraries(footprint-plugin PRIVATE footprint-lib-driver ${CMAKE_DL_LIBS})
# opt has none of the Clang functions that the pragma handler calls.
target_link_options(footprint-plugin PRIVATE LINKER:-z,lazy)
# LLVM's headers must be read as its release build read them.
target_compile_definitions(footprint-plugin PRIVATE NDEBUG)
# Compiling LLVM's headers is most of the build, and the time at run time is all isl's.
target_compile_options(footprint-plugin PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-rtti;-fno-exceptions>" $<$<CONFIG:Release>:-O1>)
# Clang reports a deprecated call inside the stable_sort of libstdc++ 12.
target_compile_options(footprint-plugin PRIVATE -Wno-deprecated-declarations)
add_subdirectory(instrument)
