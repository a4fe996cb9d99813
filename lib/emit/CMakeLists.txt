# Apart from footprint-core, because it reads the C front end's syntax.
add_library(footprint-emit STATIC
  annotate.c block.c counters.c edits.c expression.c guard.c loops.c overlap.c predict.c preload.c
  printer.c rewrite.c rows.c runs.c statement.c tree.c walkers.c)
target_sources(footprint-emit PRIVATE declare.c layouts.c relayout.c)
target_sources(footprint-emit PRIVATE sector_sites.c sectors.c)
target_link_libraries(footprint-emit PUBLIC footprint-source)
