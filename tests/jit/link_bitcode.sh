#!/bin/sh
# Links kernels.cuh with the bitcode, as Julia and Triton do, and writes the PTX as a C++ string.
# usage: link_bitcode.sh OUTPUT DEVICE_INCLUDE_DIR [CLANG_OPTION]
set -eu
here=$(dirname "$0")
lto=$here/../../lto
clang++-14 -x cuda --cuda-device-only --cuda-gpu-arch=sm_75 -nocudainc -nocudalib -std=c++17 \
  -Wno-unknown-cuda-version -D__CUDACC__ '-D__device__=__attribute__((device))' \
  '-D__global__=__attribute__((global))' -I "$2" -I "$lto/include" ${3:-} \
  -O2 -Xclang -disable-llvm-passes -c -emit-llvm "$here/kernels.cuh" -o "$1.kernels.bc"
llvm-link-14 --only-needed --internalize "$1.kernels.bc" "$lto"/bitcode/*.bc -o "$1.linked.bc"
opt-14 -O3 "$1.linked.bc" -o "$1.optimized.bc"
llc-14 -mcpu=sm_75 -mattr=+ptx63 "$1.optimized.bc" -o "$1.ptx"
{ echo 'R"ptx('; cat "$1.ptx"; echo ')ptx"'; } >"$1"
