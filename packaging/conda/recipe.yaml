# rattler-build build --recipe packaging/conda
package:
  name: cudavision
  version: 0.2.0

source:
  path: ../..

build:
  number: 0
  script:
    - >-
      meson setup "$SRC_DIR/build" $MESON_ARGS -Dtests=disabled -Dauto_features=enabled
      -Dpackage-origin="The cudavision conda recipe"
    - meson install -C "$SRC_DIR/build"

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ stdlib('c') }}
    - meson
    - ninja
    # Meson builds the module for the Python that runs it.
    - python
    - pkg-config
  host:
    - gstreamer
    - gst-plugins-base
    - gst-plugins-bad
    - pango
    - cairo
    # GStreamer's pkg-config files ask for these.
    - glib
    - expat
    - zlib
    - libgl-devel
    - libegl-devel

    - cuda-cudart-dev
    - cuda-nvrtc-dev
    - cuda-nvtx-dev

    - onnxruntime-cpp * *cpu

    - dlpack
    - python
    - pygobject
  run:
    # Loaded at run time, so either will do.
    - cuda-nvrtc >=12,<14
    - onnxruntime-cpp >=1.19
    - dlpack
    - python
    - pygobject
  ignore_run_exports:
    # Only their headers are used.
    from_package:
      - cuda-cudart-dev
      - cuda-nvrtc-dev
      - cuda-nvtx-dev
      - onnxruntime-cpp
      - expat
      - zlib
      - libgl-devel
      - libegl-devel

tests:
  - script: bash tests/install/use.sh "$PREFIX"
    files:
      source:
        - tests/install/use.sh
        - tests/examples/embed.c
    requirements:
      run:
        - ${{ compiler('c') }}
        - pkg-config
        - expat
        - zlib

about:
  summary: GStreamer elements that run OpenCV's image operations on NVIDIA GPUs
  license: LGPL-2.1-or-later
  license_file: COPYING
