name: Set up jrxe
description: Gives the later steps of a job an RDMA (RoCEv2) device, with no kernel module.
inputs:
  interface:
    description: The network interface of the device, such as eth0. The default is loopback.
    default: ''
  name:
    description: The name of the device, such as rxe0. The default is jrxe0.
    default: ''
  faults:
    description: A fault plan for the programs of later steps, such as loss=1%.
    default: ''
  preload:
    description: With false, only programs under `jrxe run` get the device.
    default: 'true'
runs:
  using: composite
  steps:
    - id: java
      uses: actions/setup-java@v5
      with:
        distribution: temurin
        java-version: 25
        # The job keeps its own Java, Maven settings and annotations.
        set-default: false
        overwrite-settings: false
        problem-matcher: false
    - shell: bash
      # In the environment, an input is never taken for code.
      env:
        JRXE_JAVA_HOME: ${{ steps.java.outputs.path }}
        INPUT_INTERFACE: ${{ inputs.interface }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_FAULTS: ${{ inputs.faults }}
        INPUT_PRELOAD: ${{ inputs.preload }}
      run: '"$GITHUB_ACTION_PATH/scripts/github-action"'
