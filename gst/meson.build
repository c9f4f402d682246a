plugin_sources = files('plugin.c')
subdir('base')
subdir('elements')
subdir('pair')
subdir('privacy')

# New in GStreamer 1.24.
analytics_dep = dependency('gstreamer-analytics-1.0', required: false)
if analytics_dep.found()
  analytics_dep = declare_dependency(dependencies: analytics_dep,
    compile_args: ['-DGCV_HAVE_ANALYTICS', '-DGST_USE_UNSTABLE_API'])
endif

plugin = shared_module('gstcudavision', plugin_sources,
  c_args: [
    '-DGCV_VERSION="@0@"'.format(meson.project_version()),
    '-DGCV_ORIGIN="@0@"'.format(get_option('package-origin')),
  ],
  dependencies: [common_dep, analytics_dep],
  link_args: '-Wl,--no-undefined',
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0')

meson.add_devenv({'GST_PLUGIN_PATH': meson.current_build_dir()}, method: 'prepend')
