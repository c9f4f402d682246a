#!/usr/bin/env bash
# check.sh WAY...: installs the last commit in each way, deletes the sources and the build, and uses
# what is left. The ways are archive, git, subproject and conda, which needs rattler-build.
set -euo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
url=file://$(git -C "$here" rev-parse --show-toplevel)
unset GST_PLUGIN_PATH PYTHONPATH

# install_from SOURCE [OPTION...]
install_from() {
  meson setup build "$@" --prefix "$PWD/prefix" --libdir lib
  meson install -C build
}

use_prefix() {
  find . -mindepth 1 -maxdepth 1 ! -name prefix -exec rm -rf {} +
  GST_PLUGIN_PATH=$PWD/prefix/lib/gstreamer-1.0 \
    PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig:${PKG_CONFIG_PATH:-} \
    PYTHONPATH=$(echo "$PWD"/prefix/lib/python3*/*-packages) "$here/use.sh" prefix
}

check_archive() {
  git clone --quiet "$url" checkout
  meson setup checkout/build checkout -Dtests=disabled
  meson dist -C checkout/build --no-tests
  tar -xf checkout/build/meson-dist/cudavision-*.tar.xz
  rm -rf checkout
  install_from cudavision-* -Dtests=disabled -Doptimization=0 -Ddebug=false -Db_pch=true
  use_prefix
}

check_git() {
  git clone --quiet "$url" checkout
  install_from checkout -Dtests=disabled
  use_prefix
}

check_subproject() {
  mkdir -p parent/subprojects
  cp "$here/parent/meson.build" "$here/../examples/embed.c" parent
  printf '%s\n' '[wrap-git]' "url = $url" 'revision = HEAD' >parent/subprojects/cudavision.wrap
  install_from parent
  GST_REGISTRY=$PWD/registry.bin meson test -C build --print-errorlogs --timeout-multiplier 10
  use_prefix
}

check_conda() {
  local version
  git clone --quiet "$url" checkout
  version=$(sed -n "s/^  version: '\(.*\)',$/\1/p" checkout/meson.build)
  rattler-build build --recipe checkout/packaging/conda --output-dir output --test skip \
    --channel conda-forge --package-format conda:1
  # The recipe repeats the version, so this fails if the two differ.
  mv output/linux-*/cudavision-"$version"-*.conda .
  rm -rf checkout output
  rattler-build test --package-file cudavision-*.conda --channel conda-forge
  # The same package brings an NVRTC that the oldest driver runs.
  CONDA_OVERRIDE_CUDA=12.0 rattler-build test --package-file cudavision-*.conda \
    --channel conda-forge 2>&1 | tee oldest.log
  grep -E 'cuda-nvrtc[^[:alnum:]]+12\.' oldest.log
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
failed=0
for way; do
  mkdir "$scratch/$way"
  # As a condition, the subshell would go on after a failure.
  set +e
  (set -e; cd "$scratch/$way"; "check_$way") >"$scratch/log" 2>&1
  status=$?
  set -e
  if ((status != 0)); then
    echo "FAIL install/$way" && tail -n 80 "$scratch/log"
    failed=$((failed + 1))
  fi
done
echo "$(($# - failed)) passed, $failed failed, 0 skipped"
((failed == 0))
