plugin_sources = files('plugin.c')
subdir('base')
subdir('draw')
subdir('elements')
subdir('pair')
subdir('privacy')

plugin_args = [
  '-DGCV_VERSION="@0@"'.format(meson.project_version()),
  '-DGCV_ORIGIN="@0@"'.format(get_option('package-origin')),
]
plugin = shared_module('gstcudavision', plugin_sources,
  c_args: plugin_args,
  c_pch: '../common/pch/gstreamer.h',
  dependencies: [common_dep, dependency('pangocairo', include_type: 'system')],
  link_args: '-Wl,--no-undefined',
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0')

subdir('infer')

meson.add_devenv({'GST_PLUGIN_PATH': meson.current_build_dir()}, method: 'prepend')
