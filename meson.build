project('cudavision', 'c',
  version: '0.2.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'cpp_std=c++17', 'warning_level=2', 'buildtype=debugoptimized',
    # They would hide a missing #include, and clang's tools cannot read GCC's.
    'b_pch=false'])

cc = meson.get_compiler('c')
add_project_arguments(
  # A contracted multiply-add rounds once, which would set the back ends apart.
  '-ffp-contract=off',
  # Callbacks take the parameters that GLib and GStreamer give them.
  '-Wno-unused-parameter',
  '-Wno-missing-field-initializers',
  language: 'c')

gst_deps = [
  dependency('gstreamer-1.0', version: '>= 1.22'),
  dependency('gstreamer-base-1.0'),
  dependency('gstreamer-fft-1.0'),
  dependency('gstreamer-video-1.0'),
  cc.find_library('m'),
]
# NVRTC knows each file of kernels/ by its name alone.
project_root = include_directories('.', 'kernels/shared')

subdir('kernels')
subdir('common')
subdir('gst')
subdir('interop')
subdir('tests')

summary('CUDA back end', have_cuda, bool_yn: true)
summary('Inference plugin', have_inference, bool_yn: true)
