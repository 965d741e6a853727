name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  every-check:
    runs-on: ubuntu-latest
    # .ci/run needs Debian and root.
    container:
      image: node:20-bookworm
      # The real hosts run in a network namespace, which Docker's default profiles forbid.
      options: --init --shm-size=1g --security-opt seccomp=unconfined --security-opt apparmor=unconfined
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm ci --no-audit --no-fund
      - run: npm run typecheck
      - run: npm test -- test/core/amounts test/market/pools test/market/history test/market/discovery
      - name: Pay on the sandbox, which has no Windows binary
        if: runner.os == 'macOS'
        run: npm run demo && npm test -- test/payments/transfer-sol
