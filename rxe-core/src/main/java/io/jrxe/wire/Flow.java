package io.jrxe.wire;

import io.jrxe.verbs.Gid;

/** Where a packet goes from and to. The source is an entry of the GID table, and both have one IP version. */
public record Flow(Gid source, Gid destination, int trafficClass) {}
