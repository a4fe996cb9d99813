target_sources(footprint-core PRIVATE bind.c difficulty.c layout.c pragma.c region.c relations.c unit.c)
