# Works through prd.json on four machines, then merges and checks the results on a fifth.
# Copy this file to .github/workflows/ralph-loop.yml, and set:
#   the secret ANTHROPIC_API_KEY
#   the variable RALPH_LOOP_PACKAGE, the path or address of ralph-loop's npm tarball
#   CHECK, and the tools that the agent may use, below
name: ralph-loop

on: workflow_dispatch

permissions:
  contents: read

env:
  CHECK: make test
  RALPH_LOOP_PACKAGE: ${{ vars.RALPH_LOOP_PACKAGE }}

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 150
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install
        run: npm install --global "$RALPH_LOOP_PACKAGE" @anthropic-ai/claude-code
      - name: Work on a share
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          ralph-loop run --prd --verify "$CHECK" --shard "$SHARD/$SHARDS" \
            --bundle "$RUNNER_TEMP/bundles/shard-$SHARD.bundle" \
            --max-time 2h --max-cost 20 --max-wait 30m \
            --host claude -- --permission-mode acceptEdits --allowedTools Bash
      # A shard that stopped early still leaves what it finished.
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/bundles
          if-no-files-found: ignore

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: ${{ runner.temp }}/bundles
      - name: Install
        run: npm install --global "$RALPH_LOOP_PACKAGE"
      - name: Merge and check
        run: |
          ralph-loop merge "$RUNNER_TEMP/bundles" --prd --verify "$CHECK"
      - name: Push for review
        if: ${{ !cancelled() }}
        run: |
          ralph-loop report >> "$GITHUB_STEP_SUMMARY"
          git branch "ralph-loop/run-$GITHUB_RUN_ID"
          git push origin "refs/heads/ralph-loop/*:refs/heads/ralph-loop/*"
