name: nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
        include:
          - {shard: 0, driver: builtin}
          - {shard: 1, driver: builtin}
          - {shard: 2, driver: libfuzzer}
          - {shard: 3, driver: afl}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: assay-out/corpus
          key: corpus-${{ github.run_id }}
          restore-keys: corpus-
      - run: ci/install drivers && ci/build assay fuzz-targets
      - run: >-
          build/assay fuzz --time 3600 --jobs "$(nproc)" --seed "$GITHUB_RUN_ID"
          --shard ${{ matrix.shard }}/4 --driver ${{ matrix.driver }} --out assay-out
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: |
            assay-out/corpus
            assay-out/findings
            assay-out/progress

  checker:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - run: ci/validation solvers
      - run: >-
          build/assay fuzz --target checker --time 1800 --jobs "$(nproc)" --seed "$GITHUB_RUN_ID"
          --corpus corpus/miscompiles --out assay-out
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: checker-findings
          path: assay-out/findings

  projects:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: ci/projects

  report:
    needs: shard
    if: always()
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - run: ci/install drivers && ci/build assay fuzz-targets
      - run: build/assay report shards/* --out assay-out
      - if: always()
        uses: actions/cache/save@v4
        with:
          path: assay-out/corpus
          key: corpus-${{ github.run_id }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: |
            assay-out/index.html
            assay-out/findings
