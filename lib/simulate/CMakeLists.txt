target_sources(footprint-core PRIVATE expression.c lru.c program.c simulate.c trace.c walk.c)
target_sources(footprint-core PRIVATE interleave.c lines.c sectors.c)
