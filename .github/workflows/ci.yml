name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  # These runners have no GPU and no CUDA toolkit, so the scripts take nvcc from PyPI.
  run:
    name: ${{ matrix.script }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: site, script: .ci/run, output: build-site/html }
          - { name: wheel, script: scripts/wheel, output: build-manylinux/dist/*.whl }
          - { name: archive, script: scripts/archive, output: build-archive/keylink-*.tar.gz }
    # An archive needs a glibc as new as its maker's, so this is the oldest runner.
    runs-on: ubuntu-22.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
          init-shell: none
      - name: Make room for PyTorch and the CUDA packages
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - run: PATH="$RUNNER_TEMP/bin:$PATH" ${{ matrix.script }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: ${{ matrix.output }}
          if-no-files-found: error
