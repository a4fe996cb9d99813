target_sources(footprint-core PRIVATE arena.c budget.c error.c number.c options.c text.c watchdog.c)
target_sources(footprint-core PRIVATE json.c)
