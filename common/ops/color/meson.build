common_sources += files(
  'chroma.c',
  'cie-spaces.c',
  'cie-tables.c',
  'colormap.c',
  'convert.c',
  'cube.c',
  'cube-file.c',
  'curves.c',
  'demosaic.c',
  'hue-spaces.c',
  'linear-spaces.c',
  'ranked-chroma.c',
  'targets.c',
  'tone-mapping.c',
  'units.c',
  'yuv-video.c',
)
cpu_sources += files(
  'demosaic-cpu.c',
)
