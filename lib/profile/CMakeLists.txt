target_sources(footprint-core PRIVATE histogram.c)
