target_sources(footprint-core PRIVATE chunks.c coherence.c core.c predict.c thread.c traffic.c)
