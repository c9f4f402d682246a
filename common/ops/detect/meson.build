common_sources += files(
  'blobs.c',
  'canny.c',
  'labels.c',
  'mask-output.c',
  'motion.c',
)
cpu_sources += files(
  'blobs-cpu.c',
  'canny-cpu.c',
  'motion-cpu.c',
)
