target_sources(footprint-core PRIVATE histogram.c)
target_sources(footprint-core PRIVATE check.c misses.c read.c schema.c write.c)
