#!/usr/bin/env bash
# Installs a copy of the sources and compiles the README's C++ program, with the manual's own lines.
# With a GPU it runs the program.
# usage: readme.sh NVCC_FOLDER
set -euxo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
snippet=$root/tests/manual/snippet
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git -C "$root" ls-files -z --cached --others --exclude-standard |
  tar -C "$root" -c --null --ignore-failed-read -T - | tar -C "$work" -x
cd "$work"

# The lines install in the home folder, so they get one of their own, and keep the compiler's cache.
if command -v ccache; then CCACHE_DIR=$(ccache --get-config cache_dir); fi
export CCACHE_DIR CCACHE_BASEDIR=$work HOME=$work/home PATH=$1:$PATH
"$snippet" README.md 'int main' >app.cu
lines=$("$snippet" README.md 'nvcc app.cu')
bash -ec "${lines%&& ./a.out}"
if echo 1 | ~/.local/bin/keylink build - --device cuda -o one-key.keylink; then
  [ "$(./a.out | sort | paste -sd ' ')" = '17 is at 1 5 is at -1' ]
else
  [ -x a.out ]
fi

rm -r ~/.local
"$snippet" docs/installing.md 'cmake --install' | bash -e
~/.local/bin/keylink --version
