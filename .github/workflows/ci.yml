name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    container:
      image: debian:12
      # The kernel tests make network namespaces and a tap device for their QEMU guest.
      options: --privileged
    steps:
      - run: apt-get update -qq && apt-get install -qq -y --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The API is compared with that of an earlier commit.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 25
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: reports-and-captures
          path: |
            */target/*-reports
            pcap-tests/target/kernel/captures
