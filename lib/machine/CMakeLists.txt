target_sources(footprint-core PRIVATE calibration.c calibration_file.c entries.c file.c host.c levels.c machine.c presets.c
  target.c)
