package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.FrameTime;
import io.jrxe.wire.Psn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A NAK that ended a connection.
 *
 * @param request the packet refused, if the capture has it
 * @param accepted the latest request before it that named remote memory, with the same key if there was one
 * @param fullPacketAccepted whether the responder had taken a packet of the requester's MTU before
 */
record FatalNak(
        FrameTime at,
        int psn,
        int syndrome,
        @Nullable RequestRecord request,
        RequestRecord.@Nullable RemoteRange accepted,
        boolean fullPacketAccepted) {

    /** {@code history} holds the stream's requests up to the one refused, the latest first. */
    static FatalNak of(FrameTime at, long position, int syndrome, List<RequestRecord> history) {
        RequestRecord refused = history.stream()
                .filter(each -> each.position() == position)
                .findFirst()
                .orElse(null);
        RequestRecord.RemoteRange asked = refused == null ? null : refused.target();
        RequestRecord.RemoteRange accepted = null;
        boolean fullPacketAccepted = false;
        for (RequestRecord earlier : history) {
            if (earlier.position() < position) {
                fullPacketAccepted |= !earlier.opcode().endsMessage();
                RequestRecord.RemoteRange target = earlier.target();
                // The rkey of a zero-length request is not checked (rxe: check_rkey).
                if (target != null
                        && target.length() > 0
                        && (accepted == null || (sameKey(asked, target) && !sameKey(asked, accepted)))) {
                    accepted = target;
                }
            }
        }
        return new FatalNak(at, Psn.of(position), syndrome, refused, accepted, fullPacketAccepted);
    }

    static boolean sameKey(RequestRecord.@Nullable RemoteRange one, RequestRecord.RemoteRange other) {
        return one != null && one.key() == other.key();
    }
}
