# shellcheck shell=bash
# Sourced by the other scripts: moves to the root, finds the compilers, and defines what they share.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD
jobs=$(nproc)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$jobs}
PATH=$root/build-tools/cmake/data/bin:${CUDA_HOME:+$CUDA_HOME/bin:}$PATH:/usr/local/cuda/bin

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# need PACKAGE:FILE...  installs each Debian package whose program or file is missing.
need() {
  local missing=() pair as_root=(env)
  for pair; do
    has "${pair#*:}" || [ -e "${pair#*:}" ] || missing+=("${pair%%:*}")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo env)
  echo "Installing ${missing[*]}"
  if ! has apt-get || ! "${as_root[@]}" apt-get update -qq ||
    ! "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"; then
    fail "install these, by their Debian names, and run this again: ${missing[*]}"
  fi
}

need_venv() { python3 -c 'import ensurepip' 2>/dev/null || need python3-venv:ensurepip; }

# Prints the compute capabilities of this machine's GPUs, such as 80;90, and fails if it has none.
gpu_architectures() {
  nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    grep -xE '[0-9]+\.[0-9]' | tr -d . | sort -un | paste -sd ';'
}

# build FOLDER TARGET CMAKE_OPTION...
build() {
  cmake -S . -B "$1" -G Ninja "${@:3}"
  cmake --build "$1" --target "$2"
}

# The packaging tests build the library again from other folders, which ccache makes quick.
prepare_tests() {
  need libgtest-dev:/usr/include/gtest/gtest.h ccache:ccache git:git
  export CMAKE_{C,CXX,CUDA}_COMPILER_LAUNCHER=ccache CMAKE_GENERATOR=Ninja
  # OpenMP's idle threads would otherwise spin, and starve the tests beside them.
  export OMP_WAIT_POLICY=passive
}

# choose_languages [LANGUAGE...]  sets `languages`, and checks what their tests need.
choose_languages() {
  local language
  [ $# -gt 0 ] || set -- cpp python julia
  # shellcheck disable=SC2034
  languages=("$@")
  for language; do
    case $language in
      cpp) ;;
      python)
        python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
          fail "the Python tests need Python 3.11 or newer as python3. To leave them out: $0 cpp julia"
        need_venv
        ;;
      julia)
        has micromamba || has mamba || has conda ||
          fail "the Julia tests need micromamba, mamba or conda. To leave them out: $0 cpp python"
        ;;
      *) fail "there are no tests for '$language'; give cpp, python or julia" ;;
    esac
  done
}

need g++:g++ ninja-build:ninja cmake:cmake
if ! has nvcc; then
  need_venv
  scripts/fetch-cuda build-tools/cuda
  PATH=$root/build-tools/cuda/bin:$PATH
fi

# Ubuntu 22.04 has CMake 3.22.
if ! printf '3.24\n%s\n' "$(cmake --version | awk 'NR == 1 {print $3}')" | sort -CV; then
  need python3-pip:pip3
  pip3 install --quiet --target build-tools cmake
  hash -r
fi

# One architecture builds fastest: this machine's, or with no GPU, one that every toolkit knows.
[ -n "${CUDAARCHS:-}" ] || CUDAARCHS=$(gpu_architectures) || CUDAARCHS=75
export CUDAARCHS
