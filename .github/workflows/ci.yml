name: ci

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Let the real-host tests make their namespaces
        run: |
          sudo apt-get update && sudo apt-get install -y tmux iproute2 bubblewrap socat
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: go test ./...
      - name: Run the tests that Linux runs under Wine
        if: ${{ !cancelled() && runner.os == 'Windows' }}
        shell: bash
        env:
          TESTED_BINARY: ${{ runner.temp }}\ralph-loop.exe
        run: |
          go build -o "$TESTED_BINARY" ./cmd/ralph-loop
          go test -tags wine ./scripts/wine

  release:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: GOOS=windows go vet ./... && GOOS=darwin go vet ./...
      - run: scripts/release.sh
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist
