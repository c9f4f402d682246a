common_sources = files(
  'arithmetic.c',
  'binding.c',
  'build-window.c',
  'build.c',
  'color/chroma.c',
  'color/cie-spaces.c',
  'color/cie-tables.c',
  'color/colormap.c',
  'color/convert.c',
  'color/hue-spaces.c',
  'color/levels.c',
  'color/linear-spaces.c',
  'color/mix.c',
  'color/ranked-chroma.c',
  'color/targets.c',
  'color/units.c',
  'color/yuv-video.c',
  'cuts.c',
  'debug.c',
  'deferred.c',
  'depth.c',
  'derivative.c',
  'fixed-point.c',
  'format.c',
  'frame.c',
  'graph.c',
  'memory.c',
  'number-list.c',
  'operation.c',
  'pixel-type.c',
  'plan.c',
  'pool.c',
  'routine.c',
  'runner.c',
  'schedule.c',
  'scratch.c',
  'smoothing.c',
  'spares.c',
  'window.c',
)

cpu_sources = files(
  'cpu/backend.c',
  'cpu/bundle.c',
  'cpu/byte-tally.c',
  'cpu/cursor.c',
  'cpu/fold.c',
  'cpu/measure.c',
  'cpu/pixels.c',
  'cpu/routine.c',
  'cpu/samples.c',
  'cpu/stage.c',
  'cpu/step.c',
  'cpu/terms.c',
  'cpu/transpose.c',
  'cpu/window.c',
)

subdir('blur')
subdir('camera')
subdir('detect')
subdir('geometry')
subdir('tone')

# Neither errno nor the floating-point flags are read, and keeping them stops vectorisation.
# A build that is not for speed takes -O1, which compiles in a quarter of the time.
cpu_optimization = get_option('optimization') in ['0', 'g', '1'] ? '-O1' : '-O3'
cpu_lib = static_library('gcvcpu', cpu_sources,
  c_args: [cpu_optimization, '-fno-math-errno', '-fno-trapping-math'],
  include_directories: project_root,
  dependencies: gst_deps,
  gnu_symbol_visibility: 'hidden')

subdir('cuda')
common_sources += have_cuda ? cuda_sources : files('no-gpu.c')

common_lib = static_library('gcvcommon', common_sources,
  include_directories: project_root,
  dependencies: [gst_deps, cuda_deps],
  link_whole: cpu_lib,
  gnu_symbol_visibility: 'hidden')

common_dep = declare_dependency(
  include_directories: project_root,
  dependencies: [gst_deps, cuda_deps],
  link_with: common_lib)
