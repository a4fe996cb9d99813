target_sources(footprint-core PRIVATE balance.c every_access.c locality.c misses.c nest.c padding.c
                                      predict.c reuse.c sample.c scan.c shape.c strata.c stretch.c
                                      tally.c touch.c)
target_sources(footprint-core PRIVATE occupancy.c pieces.c subscripts.c write_backs.c)
target_sources(footprint-core PRIVATE crowding.c crowding_sample.c filling.c)
