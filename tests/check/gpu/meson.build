# These need CUDA's headers, and most of their cases a GPU.
foreach name : [
  'compiler',
  'disk-cache',
  'faults',
  'gpu-memory',
  'neighbours',
  'older-cards',
  'races',
  'stock',
]
  checks += {name: [files(have_cuda ? name + '.c' : 'no-cuda.c'), spy_dep]}
endforeach

foreach source : run_command('sh', '-c', 'ls *.c', check: false).stdout().split()
  if fs.stem(source) not in checks and source != 'no-cuda.c'
    checks += {fs.stem(source): [files(source), [spy_dep, controller_dep]]}
  endif
endforeach
