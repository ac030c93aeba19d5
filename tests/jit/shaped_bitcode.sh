#!/bin/sh
# Links a C function with the bitcode for one table, as docs/products.md shows. Its lookup must be
# one load for each level of the trie, behind a check of the shape.
# usage: shaped_bitcode.sh KEYLINK_COMMAND
set -eu
snippet=$(cd "$(dirname "$0")/../manual" && pwd)/snippet
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

seq 0 3 3000000 | "$1" build - --layout trie -o basis.keylink --json >info
levels=$(sed 's/.*"strides": \[\([^]]*\)\].*/\1/' info | wc -w)
"$1" emit --for basis.keylink --name Basis --format header >basis.h
"$1" emit --for basis.keylink --format bitcode -o basis.bc >/dev/null
cat >find.c <<END
#include "basis.h"
long long find(const keylink_view* view, unsigned long long key) {
$("$snippet" docs/products.md Basis_shape)
}
END
clang-14 --target=nvptx64-nvidia-cuda -Wall -Werror -O2 -c -emit-llvm find.c -o find.bc
llvm-link-14 --only-needed --internalize find.bc basis.bc | opt-14 -O3 | llc-14 -mcpu=sm_75 >find.ptx
[ "$(grep -c ld.global.nc find.ptx)" = "$levels" ]
grep -q trap find.ptx
