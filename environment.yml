# What ./run installs when micromamba, mamba or conda is present.
name: cudavision
channels:
  - conda-forge
  - nodefaults
dependencies:
  - meson
  - ninja
  - pkg-config

  - gstreamer=1.28
  - gst-plugins-base
  - gst-plugins-good
  - gst-plugins-bad
  - gst-libav
  # GStreamer's pkg-config files ask for these.
  - glib
  - expat
  - zlib
  - libgl-devel
  - libegl-devel
  # For cudadraw's text.
  - pango

  # Conda takes the newest whose kernels this machine's driver runs.
  - cuda-version>=12,<14
  - cuda-cudart-dev
  - cuda-driver-dev
  - cuda-nvrtc-dev
  - cuda-nvtx-dev

  # For the inference plugin. docs/installing.md says how to get the GPU's build.
  - onnxruntime-cpp=*=*cpu

  # For the DLPack library and its Python module.
  - dlpack
  - pygobject

  # For the tests and examples.
  - libopencv=4.*=headless*
  - py-opencv
  - numpy
