package io.jrxe.sim.search;

import io.jrxe.config.FaultRule;

/**
 * One thing that happened to one packet.
 *
 * @param rule does the same, and selects that packet in the run in which it was recorded
 * @param description a line for the report
 */
record RecordedFault(PacketIds.Id packet, FaultRule rule, String description) {}
