common_sources = []
# The loops over pixels, which are built to vectorise.
cpu_sources = []

subdir('log')
subdir('image')
subdir('memory')
subdir('metas')
subdir('graph')
subdir('coordinates')
subdir('rows')
subdir('ops/arithmetic')
subdir('ops/boxes')
subdir('ops/filter')
subdir('ops/color')
subdir('ops/geometry')
subdir('ops/draw')
subdir('ops/tone')
subdir('ops/detect')
subdir('ops/flow')
subdir('ops/formula')
subdir('plan')
subdir('cpu')

# Neither errno nor the floating-point flags are read, and keeping them stops vectorisation.
# A build that is not for speed takes -O1, which compiles in a quarter of the time.
cpu_optimization = get_option('optimization') in ['0', 'g', '1'] ? '-O1' : '-O3'
cpu_lib = static_library('gcvcpu', cpu_sources,
  c_args: [cpu_optimization, '-fno-math-errno', '-fno-trapping-math'],
  c_pch: 'pch/gstreamer.h',
  include_directories: project_root,
  dependencies: gst_deps,
  gnu_symbol_visibility: 'hidden')

subdir('cuda')
subdir('onnx')
common_sources += have_cuda ? cuda_sources : files('cuda/absent.c')

common_lib = static_library('gcvcommon', common_sources,
  c_args: '-D_GNU_SOURCE',
  c_pch: 'pch/gstreamer.h',
  include_directories: project_root,
  dependencies: [gst_deps, cuda_deps, analytics_dep],
  link_whole: cpu_lib,
  gnu_symbol_visibility: 'hidden')

common_dep = declare_dependency(
  include_directories: project_root,
  dependencies: [gst_deps, cuda_deps, analytics_dep],
  link_with: common_lib)
