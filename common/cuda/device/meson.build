cuda_sources += files(
  'allocation.c',
  'device-pool.c',
  'device.c',
  'driver.c',
  'pinned-frame.c',
  'staging.c',
)
