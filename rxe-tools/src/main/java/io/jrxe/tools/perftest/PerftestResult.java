package io.jrxe.tools.perftest;

/** What one run at one message size measured. */
public sealed interface PerftestResult permits BandwidthResult, LatencyResult {}
