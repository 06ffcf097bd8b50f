package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.explain.capture.Moment;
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
record Refusal(
        Moment at,
        int psn,
        int syndrome,
        @Nullable Request request,
        Request.@Nullable Target accepted,
        boolean fullPacketAccepted) {

    /** {@code history} holds the stream's requests up to the one refused, the latest first. */
    static Refusal of(Moment at, long position, int syndrome, List<Request> history) {
        Request refused = history.stream()
                .filter(each -> each.position() == position)
                .findFirst()
                .orElse(null);
        Request.Target asked = refused == null ? null : refused.target();
        Request.Target accepted = null;
        boolean fullPacketAccepted = false;
        for (Request earlier : history) {
            if (earlier.position() < position) {
                fullPacketAccepted |= !earlier.opcode().endsMessage();
                Request.Target target = earlier.target();
                // The key of an empty request is never checked.
                if (target != null
                        && target.length() > 0
                        && (accepted == null || (sameKey(asked, target) && !sameKey(asked, accepted)))) {
                    accepted = target;
                }
            }
        }
        return new Refusal(at, Psn.of(position), syndrome, refused, accepted, fullPacketAccepted);
    }

    static boolean sameKey(Request.@Nullable Target one, Request.Target other) {
        return one != null && one.key() == other.key();
    }
}
