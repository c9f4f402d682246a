cuda_sources += files('block.c', 'device-pool.c', 'device.c', 'driver.c', 'mirror.c', 'staging.c')
