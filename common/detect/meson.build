common_sources += files()
cpu_sources += files()
