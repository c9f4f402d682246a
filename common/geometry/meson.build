common_sources += files('pixels.c', 'placement.c', 'resize-kernels.c', 'resize-taps.c', 'resize.c')
cpu_sources += files('resize-cpu.c')
