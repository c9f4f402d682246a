common_sources += files(
  'copy.c',
  'detections.c',
  'results.c',
  'trail.c',
)

# New in GStreamer 1.24.
analytics_dep = dependency('gstreamer-analytics-1.0', required: false)
if analytics_dep.found()
  analytics_dep = declare_dependency(dependencies: analytics_dep,
    compile_args: ['-DGCV_HAVE_ANALYTICS', '-DGST_USE_UNSTABLE_API'])
endif
