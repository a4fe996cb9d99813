# Linked into users' programs, so it needs only libc and nothing of the other stages.
add_library(footprint-reorder STATIC checks.c curve.c interactions.c permute.c points.c sort.c)
target_include_directories(footprint-reorder PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# It tests for NaN, whatever the flags of a project that fetches it.
target_compile_options(footprint-reorder PRIVATE -fno-fast-math)
