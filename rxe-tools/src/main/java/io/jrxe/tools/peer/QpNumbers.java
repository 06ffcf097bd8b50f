package io.jrxe.tools.peer;

import io.jrxe.tools.twin.Flags;
import io.jrxe.tools.twin.QpAddress;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.wire.Packet;
import io.jrxe.wire.Psn;
import java.util.List;
import picocli.CommandLine.Option;

/** The flags that take the place of a handshake. Those with "peer" in their names describe the other device. */
public final class QpNumbers {
    public static final List<String> FLAGS =
            List.of("--qpn", "--peer-qpn", "--psn", "--peer-psn", "--peer-rkey", "--peer-address");

    static final int DEFAULT_KEY = 0x100;
    static final long DEFAULT_ADDRESS = 0x1_0000;
    private static final int DEFAULT_QP = 0x11;

    @Option(
            names = "--qpn",
            paramLabel = "N",
            converter = Quantity.class,
            description = "Our QP number. The default is 0x11.")
    private long qp = DEFAULT_QP;

    @Option(
            names = "--peer-qpn",
            paramLabel = "N",
            converter = Quantity.class,
            description = "The peer's QP number. The default is 0x11.")
    private long peerQp = DEFAULT_QP;

    @Option(
            names = "--psn",
            paramLabel = "N",
            converter = Quantity.class,
            description = "The PSN of our first request. The default is 0.")
    private long psn;

    @Option(
            names = "--peer-psn",
            paramLabel = "N",
            converter = Quantity.class,
            description = "The PSN of the peer's first request. The default is 0.")
    private long peerPsn;

    @Option(
            names = "--peer-rkey",
            paramLabel = "N",
            converter = Quantity.class,
            description = "The key of the peer's memory. The default is 0x100.")
    private long peerKey = DEFAULT_KEY;

    @Option(
            names = "--peer-address",
            paramLabel = "N",
            converter = Quantity.class,
            description = "The virtual address of the peer's memory. The default is 0x10000.")
    private long peerAddress = DEFAULT_ADDRESS;

    public void check(Flags flags) {
        flags.inRange("--qpn", qp, Packet.CM_QP + 1, Packet.MULTICAST_QP - 1);
        flags.inRange("--peer-qpn", peerQp, Packet.CM_QP + 1, Packet.MULTICAST_QP - 1);
        flags.inRange("--psn", psn, 0, Psn.MASK);
        flags.inRange("--peer-psn", peerPsn, 0, Psn.MASK);
        flags.inRange("--peer-rkey", peerKey, 0, 0xFFFF_FFFFL);
    }

    public QpAddress own(Gid gid) {
        return new QpAddress((int) qp, (int) psn, gid);
    }

    public QpAddress peer(Gid gid) {
        return new QpAddress((int) peerQp, (int) peerPsn, gid);
    }

    public RemoteRegion peerMemory(long bytes) {
        return RemoteRegion.of(peerAddress, bytes, (int) peerKey);
    }
}
