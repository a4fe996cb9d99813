target_sources(footprint-core PRIVATE tile.c)
target_sources(footprint-core PRIVATE analysis.c distance.c origins.c pairs.c sizes.c span.c table.c
                                      tiled_table.c totals.c)
target_sources(footprint-core PRIVATE dataflow.c dataflow_input.c)
