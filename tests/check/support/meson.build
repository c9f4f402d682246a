# Only the two modules in use: the package lists dozens, which are slow to load.
opencv_libdir = opencv_package.get_variable(pkgconfig: 'libdir')
opencv_deps = [opencv_package.partial_dependency(compile_args: true, includes: true)]
foreach module : ['opencv_core', 'opencv_imgproc']
  opencv_deps += meson.get_compiler('cpp').find_library(module, dirs: opencv_libdir)
endforeach

support_library = static_library('support',
  'buffer.c',
  'case.c',
  'chain.c',
  'color.c',
  'compare.c',
  'frame.c',
  'mat.c',
  'opencv-core.cpp',
  'opencv-filter.cpp',
  'opencv-color.cpp',
  'opencv-mat.cpp',
  'opencv.cpp',
  'operation.c',
  'rig.c',
  'window.c',
  dependencies: [gst_deps, gst_check_dep, opencv_deps])

support_dep = declare_dependency(
  link_with: support_library,
  # A conda prefix has the newer C++ library that its OpenCV needs.
  link_args: '-L' + opencv_libdir,
  include_directories: project_root,
  dependencies: [gst_deps, gst_check_dep, opencv_deps])
