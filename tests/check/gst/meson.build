foreach name, dependencies : {
  'bad-input': [],
  'conversion': [],
  'detectors': [analytics_dep],
  'errors': [],
  'lifecycle': [],
  'lookahead': [analytics_dep],
  'metas': [analytics_dep],
  'opencv-numbers': [],
  'pair': [controller_dep],
  'pair-boxes': [analytics_dep],
  'pair-pipelines': [controller_dep],
  'pasted': [],
  'playing': [controller_dep],
  'soak': [spy_dep],
  'unread': [],
}
  checks += {name: [files(name + '.c'), dependencies]}
endforeach
