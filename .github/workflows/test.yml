name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    container: python:3.11-bookworm # as root on Debian, bin/test installs Ruby, Node and Chromium itself
    timeout-minutes: 30
    env:
      PARITY_DATA: /tmp/parity-data
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Fetch the public data sets, which are not in the repository
        shell: bash
        env:
          URL: ${{ vars.PARITY_DATA_URL }}
        run: |
          mkdir "$PARITY_DATA"
          curl --fail --silent --show-error --location "${URL:?set the variable PARITY_DATA_URL; see docs/ci.md}" |
            tar -xz -C "$PARITY_DATA"
      - run: bin/test
