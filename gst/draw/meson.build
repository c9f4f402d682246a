plugin_sources += files(
  'atlas.c',
  'lettering.c',
  'scene.c',
  'style.c',
  'template.c',
)
