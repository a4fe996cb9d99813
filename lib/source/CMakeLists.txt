# Apart from footprint-core, because the plugin must not link libclang.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(footprint-source STATIC ${sources})
target_compile_definitions(footprint-source PRIVATE
  FOOTPRINT_CLANG_RESOURCES="${FOOTPRINT_LLVM_LIBDIR}/clang/${FOOTPRINT_LLVM_MAJOR}")
target_link_libraries(footprint-source PUBLIC footprint-core ${FOOTPRINT_LIBCLANG})
