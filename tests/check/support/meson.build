# Only the modules in use: the package lists dozens, which are slow to load.
opencv_libdir = opencv_package.get_variable(pkgconfig: 'libdir')
opencv_deps = [opencv_package.partial_dependency(compile_args: true, includes: true)]
foreach module : ['opencv_calib3d', 'opencv_core', 'opencv_imgproc', 'opencv_video']
  opencv_deps += meson.get_compiler('cpp').find_library(module, dirs: opencv_libdir)
endforeach

support_library = static_library('support',
  'buffer.c',
  'case.c',
  'chain.c',
  'color.c',
  'compare.c',
  'elements.c',
  'frame.c',
  'h264.c',
  'mat.c',
  'numbered.c',
  'opencv-blur.cpp',
  'opencv-camera.cpp',
  'opencv-color.cpp',
  'opencv-core.cpp',
  'opencv-detect.cpp',
  'opencv-filter.cpp',
  'opencv-geometry.cpp',
  'opencv-mat.cpp',
  'opencv-tone.cpp',
  'opencv.cpp',
  'operation.c',
  'pipeline.c',
  'rig.c',
  'window.c',
  cpp_pch: 'pch/opencv.hpp',
  dependencies: [gst_deps, gst_check_dep, opencv_deps])

support_dep = declare_dependency(
  link_with: support_library,
  # A conda prefix has the newer C++ library that its OpenCV needs.
  link_args: '-L' + opencv_libdir,
  include_directories: [project_root, include_directories('..')],
  dependencies: [gst_deps, gst_check_dep, opencv_deps])

spy_dep = []
if have_cuda
  spy_dep = declare_dependency(
    link_whole: static_library('spy', 'device.c', 'older-card.c', 'spy.c', 'stand-in.c',
      c_args: '-D_GNU_SOURCE', include_directories: project_root,
      dependencies: [gst_deps, gst_check_dep, cuda_deps]),
    # The libraries must find the spy's GModule functions.
    link_args: '-Wl,--export-dynamic',
    dependencies: cuda_deps)
endif
