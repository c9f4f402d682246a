foreach name, dependencies : {
  'bad-input': [],
  'detectors': [analytics_dep],
  'errors': [],
  'lifecycle': [],
  'lookahead': [analytics_dep],
  'metas': [analytics_dep],
  'opencv-numbers': [],
  'pair': [controller_dep],
  'pair-pipelines': [controller_dep],
  'playing': [controller_dep],
  'soak': [spy_dep],
  'unread': [],
}
  checks += {name: [files(name + '.c'), dependencies]}
endforeach

foreach source : run_command('sh', '-c', 'ls *.c', check: false).stdout().split()
  if fs.stem(source) not in checks and source != 'no-cuda.c'
    checks += {fs.stem(source): [files(source), [analytics_dep, controller_dep]]}
  endif
endforeach
