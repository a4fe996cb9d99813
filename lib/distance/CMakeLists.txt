target_sources(footprint-core PRIVATE classes.c cliffs.c distances.c lines.c model.c regimes.c
                                      reuses.c rows.c scales.c survey.c touches.c trim.c)
