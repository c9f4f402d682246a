common_sources += files('debug.c')
