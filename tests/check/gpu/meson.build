# These need CUDA's headers, and most of their cases a GPU.
foreach name : [
  'compiler',
  'disk-cache',
  'faults',
  'gpu-memory',
  'live',
  'neighbours',
  'older-cards',
  'races',
  'stock',
]
  checks += {name: [files(have_cuda ? name + '.c' : 'no-cuda.c'), spy_dep]}
endforeach
