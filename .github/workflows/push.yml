name: push
on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
      - run: ci/fuzz --out assay-out --junit fuzz.xml
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: findings
          path: |
            assay-out/findings
            fuzz.xml
