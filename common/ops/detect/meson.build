common_sources += files(
  'blobs.c',
  'canny.c',
  'labels.c',
  'mask-output.c',
  'match.c',
  'motion.c',
)
cpu_sources += files(
  'blobs-cpu.c',
  'canny-cpu.c',
  'match-cpu.c',
  'motion-cpu.c',
)
