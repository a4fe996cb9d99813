target_sources(footprint-core PRIVATE defend.c obstacle.c request.c)
target_sources(footprint-core PRIVATE arrange.c band.c block.c expand.c flow.c guard.c cost.c dependence.c explain.c pack.c plan.c
                                      schedule.c search.c shape.c traffic.c tree.c verify.c verify_scalars.c)
target_sources(footprint-core PRIVATE distance.c skew_explain.c skew_schedule.c time_tile.c
                                      wavefront.c window.c)
target_sources(footprint-core PRIVATE lanes.c privatise.c verify_arrays.c)
target_sources(footprint-core PRIVATE attempt.c fusion.c fusion_explain.c fusion_merge.c fusion_rename.c
                                      fusion_schedule.c fusion_shift.c fusion_shrink.c fusion_traffic.c
                                      sequence.c sweep.c verify_shrunk.c wrap.c)
