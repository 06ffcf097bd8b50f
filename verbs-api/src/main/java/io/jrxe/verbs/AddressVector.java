package io.jrxe.verbs;

import java.util.Objects;
import java.util.OptionalInt;

/** Where packets go, and what their IP headers say. */
public final class AddressVector {
    private final Gid destination;
    private int sourceGidIndex = -1;
    private int trafficClass;
    private int hopLimit = 64;
    private int flowLabel;

    /** Starts a vector that leaves the source GID to the device. */
    public AddressVector(Gid destination) {
        this.destination = Objects.requireNonNull(destination, "destination");
    }

    /** Returns the peer or multicast group. */
    public Gid destination() {
        return destination;
    }

    /** Names the entry of {@link Device#gids()} to send from. */
    public AddressVector sourceGidIndex(int index) {
        sourceGidIndex = Arguments.inRange("A GID index", index, 0, Integer.MAX_VALUE);
        return this;
    }

    /** Returns the source GID's index, or nothing if the device is to pick one. */
    public OptionalInt sourceGidIndex() {
        return sourceGidIndex < 0 ? OptionalInt.empty() : OptionalInt.of(sourceGidIndex);
    }

    /** Sets the IPv4 TOS or IPv6 traffic class, 0 to 255. The default is 0. */
    public AddressVector trafficClass(int value) {
        trafficClass = Arguments.inRange("A traffic class", value, 0, 255);
        return this;
    }

    /** Returns the traffic class. */
    public int trafficClass() {
        return trafficClass;
    }

    /** Sets the hop limit, 0 to 255; the default is 64. As with Linux's rxe, the wire carries the route's own. */
    public AddressVector hopLimit(int value) {
        hopLimit = Arguments.inRange("A hop limit", value, 0, 255);
        return this;
    }

    /** Returns the hop limit. */
    public int hopLimit() {
        return hopLimit;
    }

    /** Sets the 20-bit flow label; the default is 0. As with Linux's rxe, it is kept and not sent. */
    public AddressVector flowLabel(int value) {
        flowLabel = Arguments.inRange("A flow label", value, 0, 0xF_FFFF);
        return this;
    }

    /** Returns the flow label. */
    public int flowLabel() {
        return flowLabel;
    }

    @Override
    public String toString() {
        return destination + (sourceGidIndex < 0 ? "" : " from GID " + sourceGidIndex);
    }
}
