# Uses the action of this repository. Through it, actionlint checks the action's metadata and inputs.
name: Action example

on: workflow_dispatch

permissions:
  contents: read

jobs:
  rdma:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update -qq && sudo apt-get install -qq -y ibverbs-utils rdmacm-utils
      - uses: ./
        with:
          interface: eth0
          name: rxe0
          faults: loss=1%
          preload: true
      - run: ibv_devinfo -d rxe0
      - run: |
          rping -s -C 10 &
          until rdma resource show cm_id | grep -q LISTEN; do kill -0 $!; sleep 0.1; done
          rping -c -a "$(hostname -I | cut -d ' ' -f 1)" -C 10 -v -V
