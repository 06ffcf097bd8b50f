package io.jrxe.device;

import io.jrxe.engine.MulticastTable;
import io.jrxe.engine.ObjectPools;
import io.jrxe.host.Network;
import io.jrxe.memory.KeyTable;
import io.jrxe.transport.context.QpContext;
import io.jrxe.verbs.DeviceLimits;

/** The limits of every device. */
final class RxeDeviceLimits implements DeviceLimits {
    static final RxeDeviceLimits INSTANCE = new RxeDeviceLimits();

    private RxeDeviceLimits() {}

    /** Refuses a size outside {@code min} to {@code max}. */
    static void check(String what, int value, int min, int max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException("%s must be from %d to %d, but is %d.".formatted(what, min, max, value));
        }
    }

    @Override
    public int maxQps() {
        return ObjectPools.MAX_OBJECTS;
    }

    @Override
    public int maxCqs() {
        return ObjectPools.MAX_OBJECTS;
    }

    @Override
    public int maxPds() {
        return ObjectPools.MAX_OBJECTS;
    }

    @Override
    public int maxRegions() {
        return KeyTable.MAX_KEYS_OF_A_KIND;
    }

    @Override
    public int maxWindows() {
        return KeyTable.MAX_KEYS_OF_A_KIND;
    }

    @Override
    public int maxSrqs() {
        return ObjectPools.MAX_OBJECTS;
    }

    @Override
    public int maxAddressHandles() {
        return ObjectPools.MAX_OBJECTS;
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
        return QpContext.MAX_MESSAGE_BYTES;
    }

    @Override
    public int maxMulticastGroups() {
        return MulticastTable.MAX_GROUPS;
    }

    @Override
    public int maxQpsPerGroup() {
        return MulticastTable.MAX_QPS_PER_GROUP;
    }

    @Override
    public int maxGids() {
        return Network.MAX_GIDS;
    }

    @Override
    public String toString() {
        return ("DeviceLimits[maxQps=%d, maxQueueDepth=%d, maxCqCapacity=%d, maxEntries=%d, maxInlineBytes=%d,"
                        + " maxReadDepth=%d, maxMessageBytes=%d]")
                .formatted(
                        maxQps(),
                        maxQueueDepth(),
                        maxCqCapacity(),
                        maxEntries(),
                        maxInlineBytes(),
                        maxReadDepth(),
                        maxMessageBytes());
    }
}
