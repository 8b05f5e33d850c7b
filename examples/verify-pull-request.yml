# Gives each pull request a verdict: do its tests fail without its change, and do the old tests still pass?
# Copy this file to .github/workflows/verify.yml, and set:
#   the variable RALPH_LOOP_PACKAGE, the path or address of ralph-loop's npm tarball
#   CHECK, and the step that installs what it needs, below
name: verify

on: pull_request

permissions:
  contents: read

env:
  CHECK: make test
  RALPH_LOOP_PACKAGE: ${{ vars.RALPH_LOOP_PACKAGE }}

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          # The old source is in the history.
          fetch-depth: 0
          persist-credentials: false
      - name: Install
        run: npm install --global "$RALPH_LOOP_PACKAGE"
      # It exits with 1 if the check fails, and with 5 if it passes only because an old test was changed.
      - name: Verify
        shell: bash
        run: ralph-loop verify "$CHECK" --base "origin/$GITHUB_BASE_REF" | tee -a "$GITHUB_STEP_SUMMARY"
