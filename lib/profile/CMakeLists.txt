target_sources(footprint-core PRIVATE histogram.c)
target_sources(footprint-core PRIVATE check.c losses.c misses.c read.c schema.c spelling.c write.c)
target_sources(footprint-core PRIVATE
  address_trace.c affinity.c blocks.c catalogue.c collector.c contention.c footprints.c lane.c meter.c naming.c
  profiler.c ranges.c resolver.c sampling.c set_sample.c stack.c store.c table.c tally.c unevenness.c view.c windows.c)
# Vectorising these loops, which are a few trips long, only makes them slower.
set_property(SOURCE resolver.c view.c TARGET_DIRECTORY footprint-core PROPERTY COMPILE_OPTIONS
             -fno-tree-vectorize -fno-tree-slp-vectorize)
