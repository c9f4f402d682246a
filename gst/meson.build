plugin_sources = files(
  'caps.c',
  'choose-backend.c',
  'context.c',
  'filter-caps.c',
  'filter-pools.c',
  'filter.c',
  'hooks.c',
  'metas.c',
  'negotiation.c',
  'orientation.c',
  'pair-input.c',
  'pair-matcher.c',
  'pair-meta.c',
  'pair.c',
  'plugin.c',
  'process.c',
  'properties.c',
  'publishing.c',
  'refusal.c',
  'regions.c',
  'registration.c',
  'shared-properties.c',
  'sizing.c',
  'status.c',

  'elements/arith.c',
  'elements/blend.c',
  'elements/blobs.c',
  'elements/blur.c',
  'elements/canny.c',
  'elements/channels.c',
  'elements/cvtcolor.c',
  'elements/equalize.c',
  'elements/filter2d.c',
  'elements/flip.c',
  'elements/histogram.c',
  'elements/inrange.c',
  'elements/laplacian.c',
  'elements/lut.c',
  'elements/morphology.c',
  'elements/motion.c',
  'elements/resize.c',
  'elements/sobel.c',
  'elements/stats.c',
  'elements/tensor.c',
  'elements/threshold.c',
  'elements/warp.c',
)

# New in GStreamer 1.24.
analytics_dep = dependency('gstreamer-analytics-1.0', required: false)
if analytics_dep.found()
  analytics_dep = declare_dependency(dependencies: analytics_dep,
    compile_args: ['-DGCV_HAVE_ANALYTICS', '-DGST_USE_UNSTABLE_API'])
endif

plugin = shared_module('gstcudavision', plugin_sources,
  c_args: '-DGCV_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [common_dep, analytics_dep],
  link_args: '-Wl,--no-undefined',
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0')

meson.add_devenv({'GST_PLUGIN_PATH': meson.current_build_dir()}, method: 'prepend')
