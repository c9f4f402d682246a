foreach name, dependencies : {
  'formats': [],
  'fusion': [],
  'fusion-kernels': [],
  'fusion-playing': [],
  'kernels': [common_dep],
  'large-frames': [],
  'random': [],
}
  checks += {name: [files(name + '.c'), dependencies]}
endforeach
