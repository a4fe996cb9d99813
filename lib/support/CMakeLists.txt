target_sources(footprint-core PRIVATE arena.c budget.c error.c json.c number.c options.c stage.c text.c
                                      watchdog.c)
