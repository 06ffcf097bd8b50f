package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.CapturedPacket;
import io.jrxe.tools.capture.FrameTime;
import io.jrxe.tools.explain.analysis.ConnectionReport.Transport;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.cm.CmMessage.Kind;
import org.jspecify.annotations.Nullable;

/**
 * The packets of one side with a header field that some receivers drop silently and others accept. Only the peer's
 * reaction shows which kind it is.
 */
final class HeaderFault {
    private @Nullable FrameTime first;
    private long firstRequest = Long.MAX_VALUE;
    private long lastRequest = Long.MIN_VALUE;
    private boolean inDatagram;
    private boolean inResponse;

    /** Call this after the sender's stream has tracked the packet. */
    void onPacket(CapturedPacket captured, ConnectionSide sender) {
        first = first == null ? captured.at() : first;
        Opcode opcode = captured.packet().opcode();
        if (opcode.service() == QpType.UD) {
            inDatagram = true;
        } else if (opcode.isResponse()) {
            inResponse = true;
        } else {
            firstRequest = Math.min(firstRequest, sender.stream.lastPosition());
            lastRequest = Math.max(lastRequest, sender.stream.lastPosition());
        }
    }

    void merge(HeaderFault other) {
        first = first == null ? other.first : first;
        firstRequest = Math.min(firstRequest, other.firstRequest);
        lastRequest = Math.max(lastRequest, other.lastRequest);
        inDatagram |= other.inDatagram;
        inResponse |= other.inResponse;
    }

    boolean wasSeen() {
        return first != null;
    }

    long firstFrame() {
        return first == null ? 0 : first.frame();
    }

    boolean isInResponse() {
        return inResponse;
    }

    /** Whether the peer has answered such a packet. */
    boolean wasAccepted(ConnectionSide sender) {
        RequestStream stream = sender.stream;
        boolean refused = stream.fatalNak != null || stream.rnrNaks > 0;
        return stream.isAcknowledged(firstRequest)
                || (refused && firstRequest != Long.MAX_VALUE)
                || (inDatagram && sender.connection.handshake.wasAnswered(sender));
    }

    /** Whether the peer has accepted no such packet, and the connection waits for one. */
    boolean isIgnored(ConnectionSide sender) {
        if (first == null || wasAccepted(sender)) {
            return false;
        }
        TrackedConnection connection = sender.connection;
        CmHandshake handshake = connection.handshake;
        if (inDatagram && handshake.count(sender, Kind.REQ) + handshake.count(sender, Kind.SIDR_REQ) > 0) {
            return true;
        }
        if (inDatagram && handshake.count(sender, Kind.REP) > 1) {
            return true;
        }
        if (connection.transport != Transport.RC) {
            return !sender.peer().hasSent();
        }
        return (lastRequest != Long.MIN_VALUE && !sender.stream.isAcknowledged(lastRequest))
                || (inResponse && sender.peer().stream.resends.alreadyAcked.indicateFailure(2));
    }
}
