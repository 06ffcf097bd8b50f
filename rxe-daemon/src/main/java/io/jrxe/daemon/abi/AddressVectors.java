package io.jrxe.daemon.abi;

import io.jrxe.daemon.abi.Uverbs.AhAttr;
import io.jrxe.daemon.abi.Uverbs.QpDest;
import io.jrxe.verbs.AddressVector;
import java.nio.ByteBuffer;

/** Reads and writes the two structs in which the kernel's interface holds an address vector. */
@SuppressWarnings("ImmutableEnumChecker") // A Field is immutable.
public enum AddressVectors {
    AH_ATTR(
            AhAttr.DGID,
            AhAttr.FLOW_LABEL,
            AhAttr.SGID_INDEX,
            AhAttr.HOP_LIMIT,
            AhAttr.TRAFFIC_CLASS,
            AhAttr.IS_GLOBAL,
            AhAttr.PORT_NUM),
    QP_DEST(
            QpDest.DGID,
            QpDest.FLOW_LABEL,
            QpDest.SGID_INDEX,
            QpDest.HOP_LIMIT,
            QpDest.TRAFFIC_CLASS,
            QpDest.IS_GLOBAL,
            QpDest.PORT_NUM);

    /** The number of the device's one port. */
    public static final int PORT = 1;

    private static final int FLOW_LABEL_MASK = 0xF_FFFF;

    private final Field destination;
    private final Field flowLabel;
    private final Field sourceIndex;
    private final Field hopLimit;
    private final Field trafficClass;
    private final Field isGlobal;
    private final Field port;

    AddressVectors(
            Field destination,
            Field flowLabel,
            Field sourceIndex,
            Field hopLimit,
            Field trafficClass,
            Field isGlobal,
            Field port) {
        this.destination = destination;
        this.flowLabel = flowLabel;
        this.sourceIndex = sourceIndex;
        this.hopLimit = hopLimit;
        this.trafficClass = trafficClass;
        this.isGlobal = isGlobal;
        this.port = port;
    }

    public static void checkPort(int number) {
        if (number != PORT) {
            throw new IllegalArgumentException("The device has only port 1, not " + number + ".");
        }
    }

    public AddressVector read(ByteBuffer struct) {
        if (isGlobal.get(struct) == 0) {
            throw new IllegalArgumentException(
                    "RoCE addresses by GID, so is_global must be set. The pingpong programs need -g 1.");
        }
        checkPort(port.getInt(struct));
        return new AddressVector(destination.getGid(struct))
                .sourceGidIndex(sourceIndex.getInt(struct))
                .flowLabel(flowLabel.getInt(struct) & FLOW_LABEL_MASK)
                .hopLimit(hopLimit.getInt(struct))
                .trafficClass(trafficClass.getInt(struct));
    }

    public void write(ByteBuffer struct, AddressVector vector) {
        destination.put(struct, vector.destination().toBytes());
        sourceIndex.put(struct, vector.sourceGidIndex().orElse(0));
        flowLabel.put(struct, vector.flowLabel());
        hopLimit.put(struct, vector.hopLimit());
        trafficClass.put(struct, vector.trafficClass());
        isGlobal.put(struct, true);
        port.put(struct, PORT);
    }
}
