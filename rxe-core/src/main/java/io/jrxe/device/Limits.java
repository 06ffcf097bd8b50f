package io.jrxe.device;

import io.jrxe.engine.Elements;
import io.jrxe.engine.Groups;
import io.jrxe.link.Network;
import io.jrxe.memory.Keys;
import io.jrxe.transport.Qp;
import io.jrxe.verbs.DeviceLimits;

/** The limits of every device. */
final class Limits implements DeviceLimits {
    static final Limits INSTANCE = new Limits();

    private Limits() {}

    /** Refuses a size outside {@code min} to {@code max}. */
    static void check(String what, int value, int min, int max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException("%s must be from %d to %d, but is %d.".formatted(what, min, max, value));
        }
    }

    @Override
    public int maxQps() {
        return Elements.LIMIT;
    }

    @Override
    public int maxCqs() {
        return Elements.LIMIT;
    }

    @Override
    public int maxPds() {
        return Elements.LIMIT;
    }

    @Override
    public int maxRegions() {
        return Keys.MAX_GRANTS;
    }

    @Override
    public int maxWindows() {
        return Keys.MAX_GRANTS;
    }

    @Override
    public int maxSrqs() {
        return Elements.LIMIT;
    }

    @Override
    public int maxAddressHandles() {
        return Elements.LIMIT;
    }

    @Override
    public int maxQueueDepth() {
        return 1 << 20;
    }

    @Override
    public int maxCqCapacity() {
        return 1 << 22;
    }

    @Override
    public int maxEntries() {
        return 32;
    }

    @Override
    public int maxInlineBytes() {
        return 1024;
    }

    @Override
    public int maxReadDepth() {
        return 128;
    }

    @Override
    public long maxMessageBytes() {
        return Qp.MAX_MESSAGE_BYTES;
    }

    @Override
    public int maxMulticastGroups() {
        return Groups.MAX_GROUPS;
    }

    @Override
    public int maxQpsPerGroup() {
        return Groups.MAX_QPS_PER_GROUP;
    }

    @Override
    public int maxGids() {
        return Network.MAX_GIDS;
    }
}
