package io.jrxe.wire;

import io.jrxe.verbs.Gid;

/**
 * Where a packet goes from and to. The source is an entry of the GID table, and both have one IP version.
 *
 * @param owner on a device that processes share, the number of the one whose packet it is
 */
public record Flow(Gid source, Gid destination, int trafficClass, int owner) {
    /** The owner of a packet that the device sends for no process in particular. */
    public static final int NO_OWNER = 0;

    public Flow(Gid source, Gid destination, int trafficClass) {
        this(source, destination, trafficClass, NO_OWNER);
    }

    /** This flow with ECT(0), unless the program has chosen a traffic class, and with it the ECN bits. */
    public Flow ecnCapable() {
        return trafficClass == 0 ? new Flow(source, destination, Ecn.CAPABLE, owner) : this;
    }

    /** This flow with CE, as after a congested switch. */
    public Flow marked() {
        return new Flow(source, destination, trafficClass | Ecn.MARKED, owner);
    }
}
