package io.jrxe.verbs;

import java.util.Objects;
import java.util.OptionalInt;

/** The destination of packets, and the fields of their IP headers ({@code struct ibv_ah_attr}). */
public final class AddressVector {
    private final Gid destination;
    private int sourceGidIndex = -1;
    private int trafficClass;
    private int hopLimit = 64;
    private int flowLabel;

    /** Creates an address vector whose source GID the device chooses. */
    public AddressVector(Gid destination) {
        this.destination = Objects.requireNonNull(destination, "destination");
    }

    /** Returns the GID of the peer or multicast group. */
    public Gid destination() {
        return destination;
    }

    /** Sets the source GID, as an index into {@link Device#gids()}. */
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

    /**
     * Sets the hop limit, 0 to 255. The default is 64. As with Linux's rxe, the value is only stored: packets carry the
     * hop limit of the host's route.
     */
    public AddressVector hopLimit(int value) {
        hopLimit = Arguments.inRange("A hop limit", value, 0, 255);
        return this;
    }

    /** Returns the hop limit. */
    public int hopLimit() {
        return hopLimit;
    }

    /** Sets the 20-bit flow label. The default is 0. As with Linux's rxe, the value is stored but not sent. */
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
