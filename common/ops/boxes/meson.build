common_sources += files(
  'box-list.c',
  'boxes-gpu.c',
  'boxes.c',
)
cpu_sources += files(
  'boxes-cpu.c',
)
