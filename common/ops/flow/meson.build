common_sources += files('flow.c')
cpu_sources += files('flow-cpu.c')
