# A sharded check with one verdict. To use it in your project, change the steps marked "Yours".
name: parity

on: pull_request

permissions:
  contents: read

jobs:
  run:
    name: ${{ matrix.report }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        include:
          - { report: shard-1, command: check --shard 1/3 }
          - { report: shard-2, command: check --shard 2/3 }
          - { report: shard-3, command: check --shard 3/3 }
          - { report: audit, command: audit }
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: ruby/setup-ruby@v1 # Yours: the other languages
        with:
          ruby-version: "3.3"
          bundler-cache: true
      - run: pip install -r requirements/run.txt . # Yours: the harness, and what your Python needs
      - run: polyglot-parity ${{ matrix.command }} --json reports/${{ matrix.report }}.json
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: part-${{ matrix.report }}
          path: reports/
          overwrite: true

  # Make this the required check. It always runs, because GitHub counts a skipped job as a pass.
  verdict:
    needs: run
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install . # Yours: the harness alone
      - uses: actions/download-artifact@v4
        with:
          pattern: part-*
          merge-multiple: true
          path: reports/
      # A missing shard fails by itself. The audit's file is named, so that its absence fails too.
      - run: >-
          polyglot-parity merge reports/shard-*.json reports/audit.json
          --markdown "$GITHUB_STEP_SUMMARY" --html parity.html --junit parity.xml --json parity.json
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: parity-report
          path: parity.*
          overwrite: true
