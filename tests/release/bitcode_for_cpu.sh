#!/bin/sh
# Compiles GPU bitcode for the CPU. Only its inline PTX is particular to the GPU, and each such
# instruction becomes a call: `ld.u32` calls `ptx_ld_u32`, which bitcode_on_cpu.cpp defines.
# usage: bitcode_for_cpu.sh OUTPUT BITCODE...
set -eu
output=$1
shift
llvm-link-14 -S "$@" | sed -E -e '/^target /d' \
  -e 's/ asm (sideeffect )?"", "[^"]*"/ @ptx_empty/' \
  -e 's/ asm (sideeffect )?"([a-z0-9_.]+)[^"]*", "[^"]*"/ @ptx_\2/' \
  -e ':dots' -e 's/(@ptx_[a-z0-9_]+)\./\1_/' -e 't dots' >"$output.calls"
# LLVM needs each function declared: a call without its arguments' values.
sed -nE 's/.* call (.* @ptx_[^)]*\)).*/declare \1/p' "$output.calls" |
  sed -E 's/(\(|, )(i32|i64|float|double) [^,)}]+/\1\2/g' | sort -u |
  cat "$output.calls" - | llc-14 -O0 -relocation-model=pic -filetype=obj -o "$output"
