plugin_sources += files('regions.c', 'sightings.c')
