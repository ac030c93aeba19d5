# shellcheck shell=bash
# Sourced by the other scripts: moves to the root, and defines `need` and `build`.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD
jobs=$(nproc)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$jobs}
PATH=$root/build-tools/bin:$PATH:${CUDA_HOME:-/usr/local/cuda}/bin

# need PACKAGE:FILE...  installs each Debian package whose program or file is missing.
need() {
  local missing=() pair as_root=()
  for pair; do
    command -v "${pair#*:}" >/dev/null || [ -e "${pair#*:}" ] || missing+=("${pair%%:*}")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if ! command -v apt-get >/dev/null; then
    echo "Install these, by their Debian names, and run this again: ${missing[*]}" >&2
    exit 1
  fi
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
}

if ! command -v nvcc >/dev/null; then
  echo "nvcc was not found. Install the CUDA toolkit, version 12 or newer, or set CUDA_HOME." >&2
  exit 1
fi
need g++:g++ ninja-build:ninja cmake:cmake

# Ubuntu 22.04 has CMake 3.22.
if ! printf '3.24\n%s\n' "$(cmake --version | awk 'NR == 1 {print $3}')" | sort -CV; then
  need python3-pip:pip3
  pip3 install --quiet --target build-tools cmake
  export PYTHONPATH=$root/build-tools${PYTHONPATH:+:$PYTHONPATH}
  hash -r
fi

# One architecture builds fastest: this machine's GPU, or with none, the oldest.
if [ -z "${CUDAARCHS:-}" ]; then
  CUDAARCHS=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    grep -xE '[0-9]+\.[0-9]' | tr -d . | sort -un | paste -sd ';') || CUDAARCHS=75
fi
export CUDAARCHS

# build FOLDER TARGET CMAKE_OPTION...
build() {
  cmake -S . -B "$1" -G Ninja "${@:3}"
  cmake --build "$1" --target "$2"
}
