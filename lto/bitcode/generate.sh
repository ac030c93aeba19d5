#!/bin/sh
# Compiles every module to LLVM bitcode. LLVM 14 writes typed pointers, which Julia 1.10 needs and
# every newer LLVM reads.
# usage: generate.sh write|check DEVICE_INCLUDE_DIR
set -eu
mode=$1
include=$2
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

compile() {
  clang++-14 -x c++ -std=c++17 --target=nvptx64-nvidia-cuda -I "$include" -I "$here/../include" "$@"
}

printf '%s\n' '#define KEYLINK_NO_DECLARATIONS' '#include <keylink/exports.h>' \
  '#define NAME(kind, width, ...) kind##_##width' 'modules: KEYLINK_EXPORTS(NAME)' >"$work/list"
compile -E -P "$work/list" -o "$work/names"
mkdir "$work/new"

# generate NAME CLANG_OPTION...
generate() {
  name=$1
  shift
  compile "$@" -O2 -Xclang -disable-llvm-passes \
    -fno-exceptions -fno-rtti -fno-strict-aliasing -Wall -Wextra -Werror \
    -c -emit-llvm "$here/../exports/module.hpp" -o "$work/plain.bc"
  # The loops over a row stay rolled, for the caller to unroll once it knows the row's size.
  opt-14 -O2 -disable-loop-unrolling -vectorize-loops=false -vectorize-slp=false \
    "$work/plain.bc" -o "$work/optimized.bc"
  opt-14 -passes=strip -S "$work/optimized.bc" -o "$work/module.ll"
  # Target attributes would stop inlining, and module flags would clash with the caller's. Loops
  # that do not forbid unrolling ask for it, or a wide row would exceed the caller's threshold.
  # Source locations would make every edit to a comment change the bitcode.
  sed -E -e '/^attributes/s/ "[^"]+"(="[^"]*")?//g' -e '/^!llvm\.(module\.flags|ident)/d' \
    -e '/^source_filename/d' -e 's/llvm\.loop\.mustprogress/llvm.loop.unroll.full/' \
    -e 's/, !srcloc ![0-9]+//' "$work/module.ll" | llvm-as-14 -o "$work/new/$name.bc"
}

for module in $(sed -n 's/^modules: //p' "$work/names" | tr ' ' '\n' | sort -u); do
  chosen=-DKEYLINK_MODULE_$module=KEYLINK_CHOSEN
  generate "$module" "$chosen"
  case $module in
    index_* | map_*)
      generate "shaped_$module" "$chosen" -DKEYLINK_SHAPE=keylink::device::CallersShape \
        '-DKEYLINK_SYMBOL(name)=keylink_shaped_##name'
      ;;
  esac
done

if [ "$mode" = write ]; then
  rm -f "$here"/*.bc
  cp "$work"/new/*.bc "$here"
elif ! diff --brief --exclude=generate.sh "$work/new" "$here"; then
  echo "The bitcode is stale. Build the target keylink_bitcode and commit the result." >&2
  exit 1
fi
