package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.FrameTime;
import io.jrxe.verbs.Mtu;
import io.jrxe.wire.TimeoutCode;
import io.jrxe.wire.cm.CmMessage.Kind;
import io.jrxe.wire.cm.Req;
import io.jrxe.wire.cm.SidrRep;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The CM messages of one connection, from REQ to DREP. */
final class CmHandshake {
    private static final int KINDS = Kind.values().length;

    /** How often the first side, and then the second, sent each kind of message. */
    private final int[] sent = new int[2 * KINDS];

    /** Resends of the REQ or SIDR_REQ. */
    final RetrySeries requests = new RetrySeries();

    /** The REJ, or a SIDR_REP with an error status. */
    @Nullable
    Rejection rejection;

    private boolean seen;
    private String service = "";
    private long transactionId;
    private long ackTimeoutNanos;

    record Rejection(FrameTime at, ConnectionSide by, CmPacket packet) {}

    void onMessage(FrameTime at, ConnectionSide sender, CmPacket packet) {
        boolean again = sent[index(sender, packet.kind())]++ > 0;
        seen = true;
        if (packet.kind() != Kind.DREP && packet.kind() != Kind.REJ) {
            sender.lastHeard = at;
        }
        EventKind kind = again ? EventKind.RESENT : EventKind.CM;
        sender.add(Metric.RESENT, again ? 1 : 0);
        if (packet.isRequest()) {
            onRequest(at, sender, packet, again);
        } else if (packet.kind() == Kind.REJ
                || (packet.message() instanceof SidrRep reply && reply.status() != SidrRep.SUCCESS)) {
            rejection = rejection == null ? new Rejection(at, sender, packet) : rejection;
            kind = EventKind.FATAL;
        }
        sender.qp = packet.senderQp() == ConnectionSide.UNKNOWN ? sender.qp : packet.senderQp();
        sender.peer().qp = sender.peer().qp == ConnectionSide.UNKNOWN ? packet.receiverQp() : sender.peer().qp;
        if (packet.expectedPsn() != ConnectionSide.UNKNOWN) {
            sender.peer().stream.startAt(packet.expectedPsn());
        }
        sender.record(TimelineRow.packet(at, sender, kind, (again ? "resent " : "") + packet));
    }

    private void onRequest(FrameTime at, ConnectionSide sender, CmPacket packet, boolean again) {
        service = packet.service();
        transactionId = packet.message().transactionId();
        if (again) {
            requests.add(sender.connection.latest.nanos(), at.nanos());
        }
        Req.PrimaryPath route = packet.route();
        if (route != null) {
            ackTimeoutNanos = TimeoutCode.ackTimeoutNanos(route.ackTimeout());
            if (route.mtuCode() >= Mtu.MTU_256.code() && route.mtuCode() <= Mtu.MTU_4096.code()) {
                sender.mtu = Mtu.ofCode(route.mtuCode()).bytes();
                sender.peer().mtu = sender.mtu;
            }
        }
    }

    /** Whether the packet is a new request that reuses this connection's communication ID. */
    boolean isSupersededBy(CmPacket packet) {
        return packet.isRequest() && wasRequested() && packet.message().transactionId() != transactionId;
    }

    boolean wasSeen() {
        return seen;
    }

    boolean wasRequested() {
        return count(Kind.REQ) + count(Kind.SIDR_REQ) > 0;
    }

    boolean wasAccepted() {
        return rejection == null && count(Kind.REP) + count(Kind.RTU) + count(Kind.SIDR_REP) > 0;
    }

    /** Whether the peer has replied to this side's REQ, SIDR_REQ or REP. */
    boolean wasAnswered(ConnectionSide sender) {
        return Stream.of(Kind.REP, Kind.RTU, Kind.REJ, Kind.MRA, Kind.SIDR_REP)
                .anyMatch(kind -> count(sender.peer(), kind) > 0);
    }

    boolean isOver() {
        return rejection != null || count(Kind.DREQ) + count(Kind.DREP) > 0;
    }

    int count(Kind kind) {
        return sent[kind.ordinal()] + sent[KINDS + kind.ordinal()];
    }

    int count(ConnectionSide sender, Kind kind) {
        return sent[index(sender, kind)];
    }

    String service() {
        return service;
    }

    /** 0 if it is unknown, or switched off. */
    long ackTimeoutNanos() {
        return ackTimeoutNanos;
    }

    private static int index(ConnectionSide sender, Kind kind) {
        return (sender.connection.first == sender ? 0 : KINDS) + kind.ordinal();
    }
}
