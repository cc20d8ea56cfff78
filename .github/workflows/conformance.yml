name: Conformance

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  WAYBILL_LAB_LAUNCHER: container

jobs:
  test:
    name: npm test, Node ${{ matrix.node }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          # The upgrade tests build earlier releases from their commits.
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          package-manager-cache: false
      - run: .ci/run

  conformance:
    name: ${{ matrix.broker }}, Node ${{ matrix.node }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
        broker: [kafka, rabbitmq, nats, sqs, memory]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          package-manager-cache: false
      - name: Run the suite, and compare its verdicts with the committed ones
        run: npm run conformance -- --brokers ${{ matrix.broker }} --check
      - name: Show the report on the run's page
        if: ${{ !cancelled() && hashFiles('conformance-report/report.md') != '' }}
        run: cat conformance-report/report.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: conformance-${{ matrix.broker }}-node-${{ matrix.node }}
          path: conformance-report
