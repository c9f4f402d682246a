common_sources += files(
  'free-list.c',
  'memory.c',
  'pool.c',
)
