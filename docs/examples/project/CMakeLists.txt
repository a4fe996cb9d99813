# A project that uses Footprint: installed, or fetched if FOOTPRINT_GIT names a repository.
cmake_minimum_required(VERSION 3.21)
project(Example LANGUAGES C)

if(FOOTPRINT_GIT)
  include(FetchContent)
  FetchContent_Declare(Footprint GIT_REPOSITORY ${FOOTPRINT_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(Footprint)
else()
  find_package(Footprint 0.1 REQUIRED)
endif()

# Calls the C API. Any compiler will do.
add_executable(misses misses.c)
target_link_libraries(misses PRIVATE Footprint::footprint)

# Reorders its data at run time, with a static library that needs only libc.
add_executable(particles ../particles.c)
target_link_libraries(particles PRIVATE Footprint::reorder)

# Has its loops rewritten by the plugin, which needs Clang and -O1 or above.
add_executable(matmul ../matmul.c)
target_link_libraries(matmul PRIVATE Footprint::optimize)
target_compile_options(matmul PRIVATE -O3 $<$<C_COMPILER_ID:Clang>:-Rpass=footprint>)
