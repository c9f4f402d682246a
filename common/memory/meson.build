common_sources += files('memory.c', 'pool.c', 'spares.c')
