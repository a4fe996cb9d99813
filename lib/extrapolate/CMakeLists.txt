target_sources(footprint-core PRIVATE bands.c extrapolate.c growth.c matching.c outlook.c runs.c spectrum.c trend.c)
