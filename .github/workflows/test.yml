name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # Every check, with the pinned versions.
  test:
    # This image comes with Chrome, which the report's test needs.
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make test

  # A student's install: whatever versions fit the machine.
  install:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest, macos-15-intel]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --prefer-binary ".[sb3]" pytest hypothesis
      - run: matrixgames benchmark --seeds 2 --matches 4 --train-steps 2048 --online-games 10
      - run: matrixgames match neural blocks --matches 2 --figure match.png
      - run: python -m pytest -q tests/test_released_program.py tests/tournament
