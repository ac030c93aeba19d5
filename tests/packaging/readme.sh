#!/usr/bin/env bash
# Compiles the README's C++ program with its own line, against an install, and runs it on a GPU.
# usage: readme.sh README PREFIX NVCC_FOLDER
set -euxo pipefail
readme=$1 prefix=$2
PATH=$3:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

ln -s "$prefix" .local
awk '/^```/ { inside = /cpp/; next } inside' "$readme" >app.cu
line=$(grep '^nvcc ' "$readme")
HOME=$work bash -ec "${line%%&&*}"
if echo 1 | "$prefix/bin/keylink" build - --device cuda -o one-key.keylink; then
  [ "$(./a.out | sort | paste -sd ' ')" = '17 is at 1 5 is at -1' ]
else
  [ -x a.out ]
fi
