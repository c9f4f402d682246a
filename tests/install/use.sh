#!/usr/bin/env bash
# use.sh PREFIX: uses what is installed there, as its user would.
set -euo pipefail

prefix=$(realpath "$1")
example=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../examples/embed.c")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export GST_REGISTRY=$scratch/registry.bin

# expect PATTERN COMMAND...: the command succeeds, and prints something that matches.
expect() {
  local pattern=$1 output
  shift
  if ! output=$("$@" 2>&1) || [[ ! $output =~ $pattern ]]; then
    printf '%s\n' "$output" "Expected /$pattern/ from: $*" >&2
    exit 1
  fi
}

finds_edges() {
  expect 'cudastats, .*min=\(double\)< 0 >, max=\(double\)< 255 >' gst-launch-1.0 -m \
    videotestsrc num-buffers=3 ! video/x-raw,format=NV12 ! \
    cudacvtcolor to=gray ! cudablur ksize=5 ! cudasobel ! cudathreshold threshold=40 ! \
    cudastats ! fakesink
}

# All these share one registry, which must never give an earlier answer.
tells_backend() {
  local inspect=(gst-inspect-1.0 cudavision)
  expect "Filename +$prefix/" "${inspect[@]}"
  expect 'Origin URL +[^[:cntrl:]]*cudavision' "${inspect[@]}"
  expect 'Back end: (cpu|cuda)\. ' "${inspect[@]}"
  expect 'Back end: cpu.*asks for it' env GST_CUDAVISION_BACKEND=cpu "${inspect[@]}"
  expect 'Back end: none.*but takes' env GST_CUDAVISION_BACKEND=gpu "${inspect[@]}"

  mkdir driver
  local -x LD_LIBRARY_PATH=$scratch/driver${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  expect 'Back end: (cpu|cuda)\. ' "${inspect[@]}"
  "${CC:-cc}" -shared -x c /dev/null -o driver/libcuda.so.1
  expect 'Back end: cpu.*driver is too old' "${inspect[@]}"
}

embeds() {
  local flags
  read -ra flags <<<"$(pkg-config --cflags --libs cudavision-dlpack gstreamer-{app,controller}-1.0)"
  "${CC:-cc}" "$example" "${flags[@]}" -o embed \
    -Wl,-rpath,"$prefix/lib:$(pkg-config --variable=libdir gstreamer-1.0)"
  expect 'on the (CPU|GPU)' ./embed
  expect "^$prefix/" python3 -c 'import cudavision; print(cudavision.__file__)'
}

finds_edges
tells_backend
embeds
