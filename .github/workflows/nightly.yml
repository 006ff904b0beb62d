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
        shard: [0, 1, 2, 3, 4]
        include:
          - {shard: 0, driver: builtin}
          - {shard: 1, driver: builtin}
          - {shard: 2, driver: libfuzzer}
          - {shard: 3, driver: afl}
          - shard: 4
            driver: builtin
            packages: test
            options: >-
              --optimizer 'opt-22 -S -O2' --known corpus/found/llvm-22 --baseline 'opt-19 -S -O2'
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: assay-out/corpus
          key: corpus-${{ github.run_id }}
          restore-keys: corpus-
      # A bug turns one night red. From then on it is known, until it is fixed.
      - uses: actions/cache/restore@v4
        with:
          path: last-night
          key: findings-${{ github.run_id }}
          restore-keys: findings-
      - run: mkdir -p last-night
      - run: ci/install drivers ${{ matrix.packages }} && ci/build assay fuzz-targets
      - run: >-
          build/assay fuzz --time 3600 --jobs "$(nproc)" --seed "$GITHUB_RUN_ID"
          --shard ${{ matrix.shard }}/5 --driver ${{ matrix.driver }} --out assay-out
          --known last-night ${{ matrix.options }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: |
            assay-out/corpus
            assay-out/findings
            assay-out/known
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
      - run: mkdir last-night && cp -r assay-out/findings assay-out/known last-night
      - uses: actions/cache/save@v4
        with:
          path: last-night
          key: findings-${{ github.run_id }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: |
            assay-out/index.html
            assay-out/findings
