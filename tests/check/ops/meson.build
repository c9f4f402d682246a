foreach name, dependencies : {
  'arith': [],
  'bayer': [],
  'bilateral': [],
  'blend': [],
  'blobs': [analytics_dep],
  'blur': [],
  'boxes': [analytics_dep],
  'canny': [],
  'channels': [],
  'colormap': [],
  'cvtcolor': [],
  'cvtcolor-yuv': [],
  'defaults': [],
  'derivative': [],
  'equalize': [],
  'filter2d': [],
  'flip': [],
  'histogram': [],
  'inrange': [],
  'lut': [],
  'median': [],
  'morphology': [],
  'motion': [],
  'privacy': [analytics_dep],
  'resize': [analytics_dep],
  'stats': [],
  'tensor': [],
  'threshold': [],
  'warp': [],
}
  checks += {name: [files(name + '.c'), dependencies]}
endforeach

foreach source : run_command('sh', '-c', 'ls *.c', check: false).stdout().split()
  if fs.stem(source) not in checks and source != 'no-cuda.c'
    checks += {fs.stem(source): [files(source), analytics_dep]}
  endif
endforeach
