common_sources += files('demosaic.c')
cpu_sources += files('demosaic-cpu.c')
