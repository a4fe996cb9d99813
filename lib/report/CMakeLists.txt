target_sources(footprint-core PRIVATE columns.c json.c level.c prose.c)
target_sources(footprint-core PRIVATE simulation.c)
target_sources(footprint-core PRIVATE analysis.c pairs_text.c reuse_json.c reuse_text.c summary.c)
target_sources(footprint-core PRIVATE distances_json.c regimes_text.c)
target_sources(footprint-core PRIVATE misses.c misses_json.c misses_text.c)
target_sources(footprint-core PRIVATE layouts.c)
target_sources(footprint-core PRIVATE advice.c cost.c fields.c project.c project_text.c)
target_sources(footprint-core PRIVATE html.c html_charts.c html_rewrites.c html_source.c html_style.c
                                      html_tables.c markup.c page_data.c size_curves.c)
target_sources(footprint-core PRIVATE corun_json.c corun_text.c sectors_json.c sectors_text.c sharing.c sheet.c)
target_sources(footprint-core PRIVATE html_time.c timing_json.c timing_text.c)
target_sources(footprint-core PRIVATE profile.c profile_counts.c profile_html.c profile_json.c
                                      profile_names.c profile_steps.c profile_tables.c profile_text.c profile_time.c)
target_sources(footprint-core PRIVATE extrapolation.c extrapolation_json.c)
