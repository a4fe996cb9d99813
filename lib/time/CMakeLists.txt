file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(footprint-core PRIVATE ${sources})
