target_sources(footprint-core PRIVATE corun.c depths.c pairing.c profiled.c sectors.c ways.c)
