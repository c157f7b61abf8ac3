name: Test and build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # With CI unset, the tests that need R or Chromium are skipped where those are missing.
      - run: env -u CI python packaging/start.py --test -q -ra

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: ubuntu-22.04 # the build runs on this release and later ones
            program: tiapp/tiapp
          - system: windows-latest
            program: tiapp/tiapp-console.exe
          - system: macos-latest
            program: tiapp.app/Contents/MacOS/tiapp
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install Qt's system libraries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          xargs sudo apt-get install -y <resources/debian-packages.txt
      - run: python -m pip install --constraint constraints.txt --editable ".[freeze]"
      - run: python packaging/freeze.py
      - run: python packaging/try_program.py dist/${{ matrix.program }}
      - uses: actions/upload-artifact@v4
        with:
          name: tiapp-${{ runner.os }}
          path: |
            dist/*.zip
            dist/*.tar.xz
          if-no-files-found: error
