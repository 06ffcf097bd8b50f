package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.CapturedPacket;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares packets that share a PSN, among a stream's last 64. A response that does not fit its request answers nothing,
 * and neither does an old ACK answer another request with the same PSN.
 */
final class ExchangeMatcher {
    private static final int MAX_SLOTS = 64;

    // A slot is 0, or holds a PSN, an opcode, whether it was resent, and a READ's length or a digest of another
    // request.
    private static final int PSN_SHIFT = 40;
    private static final int OPCODE_SHIFT = 33;
    private static final long USED = 1L << 39;
    private static final long RESENT = 1L << 32;

    /** It grows with the stream, since a capture may have thousands of streams of one packet. */
    private long[] slots = new long[1];

    private int requests;
    private @Nullable Verdict firstMismatch;

    void onRequest(CapturedPacket captured, RequestRecord request, boolean isAcknowledged) {
        if (captured.hasHiddenPackets() || request.opcode().service() != QpType.RC) {
            return;
        }
        int psn = Psn.of(request.position());
        boolean isRead = request.opcode() == Opcode.RC_READ_REQUEST;
        RequestRecord.RemoteRange target = request.target();
        int detail = isRead ? lengthOf(target) : Objects.hash(request.payloadBytes(), target);
        long earlier = slotOf(psn);
        boolean repeats = earlier != 0 && opcodeIn(earlier) == request.opcode() && (isRead || (int) earlier == detail);
        if (earlier != 0 && !repeats && isAcknowledged) {
            note(
                    "PSN %d was used again, for another request".formatted(psn),
                    "Frame %d, a %s, differs from the %s that had its PSN. Unless both QPs were reset, the responder takes it for a duplicate, and does not execute it."
                            .formatted(
                                    captured.at().frame(),
                                    request,
                                    opcodeIn(earlier).kind()),
                    "See whether the requester restarted, or else how it counts its PSNs.");
        }
        if (++requests > slots.length && slots.length < MAX_SLOTS) {
            long[] old = slots;
            slots = new long[2 * old.length];
            LongStream.of(old).filter(slot -> slot != 0).forEach(this::put);
        }
        put((long) psn << PSN_SHIFT
                | USED
                | (long) request.opcode().code() << OPCODE_SHIFT
                | (repeats ? RESENT : 0)
                | Integer.toUnsignedLong(detail));
    }

    /** -1 if the snap length cut it off. */
    private static int lengthOf(RequestRecord.@Nullable RemoteRange target) {
        return target == null ? -1 : (int) target.length();
    }

    /** Takes a READ response or an atomic's. */
    void onData(CapturedPacket captured) {
        Packet response = captured.packet();
        long slot = slotOf(response.psn());
        String fault = null;
        if (response.opcode().has(Header.AETH)
                && captured.hasBytesAfterBth(1)
                && !Syndrome.isAck(response.syndrome())) {
            fault = "Its AETH has " + Syndrome.describe(response.syndrome())
                    + ", which only an Acknowledge packet may have.";
        } else if (slot != 0 && response.opcode().startsMessage()) {
            fault = faultOf(slot, captured);
        }
        if (fault != null) {
            note(
                    "the response to PSN %d does not fit its request".formatted(response.psn()),
                    "Frame %d is %s. %s".formatted(captured.at().frame(), response.opcode(), fault),
                    "The requester fails or resends on such a response. Check the responder, and the path MTU on both sides.");
        }
    }

    private static @Nullable String faultOf(long slot, CapturedPacket captured) {
        Opcode request = opcodeIn(slot);
        Packet response = captured.packet();
        boolean isData = request.kind() == Opcode.Kind.SEND || request.kind() == Opcode.Kind.WRITE;
        if (isData || request.has(Header.ATOMIC_ETH) != (response.opcode() == Opcode.RC_ATOMIC_ACK)) {
            return "That does not answer %s.".formatted(request);
        }
        // A resent READ may ask for less, so a response could be to either copy.
        boolean hasKnownLength = request == Opcode.RC_READ_REQUEST && (slot & RESENT) == 0 && (int) slot >= 0;
        return hasKnownLength
                        && response.opcode().endsMessage()
                        && !captured.hasHiddenPackets()
                        && response.payloadBytes() != (int) slot
                ? "It has %d bytes, but the READ asked for %d.".formatted(response.payloadBytes(), (int) slot)
                : null;
    }

    /** Forgets the requests, because the PSNs start anew. */
    void restart() {
        Arrays.fill(slots, 0);
    }

    Optional<Verdict> verdict() {
        return Optional.ofNullable(firstMismatch);
    }

    private void note(String what, String evidence, String remedy) {
        if (firstMismatch == null) {
            firstMismatch = new Verdict(Finding.UNFINISHED, "unfinished: " + what, evidence, remedy);
        }
    }

    private long slotOf(int psn) {
        long slot = slots[psn & (slots.length - 1)];
        return slot >>> PSN_SHIFT == psn ? slot : 0;
    }

    private void put(long slot) {
        slots[(int) (slot >>> PSN_SHIFT) & (slots.length - 1)] = slot;
    }

    private static Opcode opcodeIn(long slot) {
        return Objects.requireNonNull(Opcode.of((int) (slot >>> OPCODE_SHIFT) & 0x1F));
    }
}
