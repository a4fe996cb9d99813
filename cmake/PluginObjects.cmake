# Most of a build's time goes to reading LLVM's headers for the plugin's C++.

# A sanitized build links these again.
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/plugin-objects-$<CONFIG>.txt
     CONTENT "$<JOIN:$<TARGET_OBJECTS:footprint-plugin>,\n>\n")

# ccache would miss on every file that uses a precompiled header.
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  target_precompile_headers(footprint-plugin PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_LIST_DIR}/precompiled.h>")
endif()
