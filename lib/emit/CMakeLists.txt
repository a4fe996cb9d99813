# Apart from footprint-core, because it reads the C front end's syntax.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(footprint-emit STATIC ${sources})
target_link_libraries(footprint-emit PUBLIC footprint-source)
