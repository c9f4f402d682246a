common_sources += files('survey.c')
cpu_sources += files('chunks.c', 'clahe.c', 'equalize.c', 'histogram.c', 'min-max.c', 'otsu.c')
