common_sources += files('placement.c')
cpu_sources += files()
