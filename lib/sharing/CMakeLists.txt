target_sources(footprint-core PRIVATE corun.c pairing.c profiled.c sectors.c ways.c)
