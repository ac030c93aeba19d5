#!/usr/bin/env bash
# Makes the binary archive, unpacks it at PREFIX, and uses it with nothing but a C++ compiler.
# usage: archive.sh CPACK BUILD_DIR PREFIX CXX
set -euxo pipefail
cpack=$1 build=$2 prefix=$3 cxx=$4
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$cpack" --config "$build/CPackConfig.cmake"
rm -rf "$prefix"
mkdir "$prefix"
tar -xzf keylink-*.tar.gz -C "$prefix" --strip-components=1
ls "$prefix"/share/{doc/keylink/docs/installing.md,keylink/KeyLink.jl/{Project.toml,src/KeyLink.jl}}

bare() { env -i PATH=/usr/bin:/bin "$@"; }
bare "$cxx" -std=c++17 -MD -I "$prefix/include" -c "$here"/consumer/*.cpp
bare "$cxx" ./*.o -L "$prefix/lib" -Wl,-rpath,"$prefix/lib" -lkeylink -o consumer
bare ./consumer
bare "$prefix/bin/keylink" emit --key-bits 64 --format bitcode -o lookup.bc

# The manual's two ways to use the archive.
snippet=$here/../manual/snippet
printf '#include "%s"\n' "$here/consumer/main.cpp" "$here/consumer/other.cpp" >app.cpp
printf '%s\n' 'cmake_minimum_required(VERSION 3.24)' 'project(app CXX)' \
  'add_executable(app app.cpp)' >CMakeLists.txt
"$snippet" docs/installing.md find_package >>CMakeLists.txt
"$snippet" docs/installing.md app.cpp | KEYLINK=$prefix bash -e
./a.out
cmake --build build
build/app

# A toolkit may be where the compiler and the loader always look, so see what they took.
bare ldd "$prefix/bin/keylink" >libraries
grep "libkeylink.* => $prefix/" libraries
if grep -E 'lib(cuda|nv)[A-Za-z]*\.so' libraries; then exit 1; fi
if grep -E 'include/(cccl/|cub/|cuda|nv|thrust/)' ./*.d; then exit 1; fi
# No text names the place where the archive was made.
if grep -rIF -e "$build/" -e "${here%/tests/packaging}/host/" "$prefix"; then exit 1; fi
