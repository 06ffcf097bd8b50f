package io.jrxe.tools.conform.scenario;

import static io.jrxe.sim.TracePacket.ack;
import static io.jrxe.sim.TracePacket.readResponse;

import io.jrxe.sim.TracePacket;
import io.jrxe.sim.TracePacket.Field;
import io.jrxe.tools.conform.session.Connection;
import io.jrxe.tools.conform.session.NoContact;
import io.jrxe.tools.conform.session.Received;
import io.jrxe.tools.conform.session.Rule;
import io.jrxe.tools.conform.session.Session;
import io.jrxe.tools.conform.session.Timing;
import io.jrxe.tools.conform.session.Violation;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.Psn;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The steps of a scenario in which we are the requester. A PSN here counts from the one that the device expects first.
 */
final class ResponderTrial {
    /** So far ahead that no device keeps the packet for later. */
    static final int FAR = 1 << 16;

    /** More PSNs than any scenario takes. */
    private static final int RECOVERY_PSNS = 16;

    final int mtu;

    private final Session session;
    private final Connection.Responder device;
    private final int base;

    private ResponderTrial(Session session) {
        this.session = session;
        this.device = Objects.requireNonNull(session.connection().responder());
        this.mtu = session.connection().mtu().bytes();
        this.base = session.nextPsn();
    }

    /** On a new connection, one plain request goes first. It is repeated, since the device may not be ready at once. */
    static ResponderTrial begin(Session session) {
        if (session.firstResponse() == null) {
            new ResponderTrial(session).sendFirstRequest();
        }
        return new ResponderTrial(session);
    }

    private void sendFirstRequest() {
        long start = session.now();
        for (long wait = 4 * session.timing().reactionNanos();
                wait <= session.timing().answerNanos();
                wait *= 2) {
            send(plain(0));
            Received response = session.nextResponse(session.now() + wait);
            if (response != null) {
                accept(response, absolute(answerToPlain(0)), Rule.ACKNOWLEDGE);
                session.timing().onAnswer(response.nanos() - start);
                return;
            }
        }
        throw new NoContact(
                "The device does not answer %s. Check the addresses, the QP numbers and the first PSN, and that UDP port 4791 is open in both directions."
                        .formatted(absolute(plain(0))));
    }

    /** Sends a plain request at every PSN that the device might expect. Each is then either new or a duplicate. */
    static void recover(Session session) {
        var trial = new ResponderTrial(session);
        for (int psn = 0; psn < RECOVERY_PSNS; psn++) {
            trial.send(trial.plain(psn));
            session.nextResponse(session.now() + session.timing().reactionNanos());
        }
        trial.responsesUntilQuiet();
        trial.send(trial.plain(RECOVERY_PSNS));
        trial.expect(trial.answerToPlain(RECOVERY_PSNS));
    }

    // Requests. Each asks for an ACK.

    /** The simplest request that the device takes. It has one PSN, and an ACK answers it if that is possible. */
    TracePacket plain(int psn) {
        if (allows(Access.REMOTE_WRITE)) {
            return write(psn, 0, data(device.memory() == null ? 0 : Long.BYTES));
        } else if (receiveBytes() > 0) {
            return sendOnly(psn, data(Math.min(Long.BYTES, receiveBytes())));
        }
        return allows(Access.REMOTE_READ) ? read(psn, 0, Long.BYTES) : fetchAndAdd(psn, 0);
    }

    TracePacket answerToPlain(int psn) {
        if (allows(Access.REMOTE_WRITE) || receiveBytes() > 0) {
            return ack().psn(psn);
        }
        return allows(Access.REMOTE_READ) ? readResponse().psn(psn) : anyAtomicAck(psn);
    }

    /** Plain requests from one PSN to another, both included. */
    List<TracePacket> plain(int from, int to) {
        return IntStream.rangeClosed(from, to).mapToObj(this::plain).toList();
    }

    TracePacket write(int psn, long offset, byte[] bytes) {
        return aimed(TracePacket.write(), psn, offset).payload(bytes);
    }

    TracePacket sendOnly(int psn, byte[] bytes) {
        return TracePacket.send().psn(psn).ackRequested(true).payload(bytes);
    }

    TracePacket read(int psn, long offset, long bytes) {
        return aimed(TracePacket.read(), psn, offset).dmaLength(bytes);
    }

    TracePacket fetchAndAdd(int psn, long addend) {
        return aimed(TracePacket.fetchAndAdd(addend), psn, -memory().address() & 7);
    }

    TracePacket compareAndSwap(int psn, long expected, long replacement) {
        return aimed(TracePacket.compareAndSwap(expected, replacement), psn, -memory().address() & 7);
    }

    private TracePacket aimed(TracePacket request, int psn, long offset) {
        return request.psn(psn)
                .ackRequested(true)
                .with(Field.REMOTE_ADDRESS, memory().address() + offset)
                .with(Field.REMOTE_KEY, memory().key());
    }

    /** The First packet of a WRITE, or if the device takes none of a SEND, that has two MTUs and 8 bytes. */
    TracePacket first(int psn) {
        return (writesLongMessages()
                        ? write(psn, 0, data(mtu)).dmaLength(2L * mtu + Long.BYTES)
                        : sendOnly(psn, data(mtu)))
                .first()
                .ackRequested(false);
    }

    TracePacket middle(int psn) {
        return continuation(psn).middle().payload(data(mtu));
    }

    TracePacket last(int psn) {
        return continuation(psn).last().ackRequested(true).payload(data(Long.BYTES));
    }

    private TracePacket continuation(int psn) {
        return (writesLongMessages() ? TracePacket.write() : TracePacket.send()).psn(psn);
    }

    /** The packets of a SEND of any length above one MTU. */
    List<TracePacket> longSend(int bytes) {
        int packets = Psn.packetsFor(bytes, mtu);
        return IntStream.range(0, packets)
                .mapToObj(psn -> {
                    TracePacket packet = sendOnly(psn, data(Math.min(mtu, bytes - psn * mtu)));
                    if (psn == packets - 1) {
                        return psn == 0 ? packet : packet.last();
                    }
                    return (psn == 0 ? packet.first() : packet.middle()).ackRequested(false);
                })
                .toList();
    }

    private boolean writesLongMessages() {
        return Need.WRITE.isMetBy(session);
    }

    boolean allows(Access right) {
        return device.rights().contains(right);
    }

    int receiveBytes() {
        return device.receiveBytes().orElse(0);
    }

    RemoteRegion memory() {
        return Objects.requireNonNullElse(device.memory(), RemoteRegion.of(0, 0, 0));
    }

    /** Bytes that differ from place to place, and from length to length. */
    static byte[] data(int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(length).nextBytes(bytes);
        return bytes;
    }

    /** How many PSNs are left before the wrap. */
    int psnsToWrap() {
        return Psn.distance(base, 0);
    }

    // Sending.

    void send(TracePacket... requests) {
        send(List.of(requests));
    }

    void send(List<TracePacket> requests) {
        session.send(requests.stream().map(this::absolute).toList());
    }

    /** Sends a request with some bits of one byte flipped, and the right ICRC. */
    void sendFlipped(TracePacket request, int index, int bits) {
        session.sendAltered(absolute(request), bytes -> {
            bytes[index] ^= (byte) bits;
            return bytes;
        });
    }

    /** Sends the first bytes of a request, and the right ICRC. */
    void sendTruncated(TracePacket request, int bytes) {
        session.sendAltered(absolute(request), whole -> Arrays.copyOf(whole, bytes + Packet.ICRC_BYTES));
    }

    /** Sends a request in an IP packet with this ID, where all others have 0. */
    void sendWithIpId(TracePacket request, int id) {
        session.sendWithIpId(absolute(request), id);
    }

    void sendCorrupted(TracePacket request, int bytesFromEnd) {
        session.sendCorrupted(absolute(request), bytesFromEnd);
    }

    /** Executes a request of one PSN as a preparation, and returns its ACK. */
    TracePacket execute(TracePacket request) {
        send(request);
        return expectUnder(Rule.ACKNOWLEDGE, ack().psn(psnOf(request)));
    }

    private TracePacket absolute(TracePacket packet) {
        return packet.psn(base + psnOf(packet));
    }

    private static int psnOf(TracePacket packet) {
        return (int) packet.get(Field.PSN);
    }

    // Expecting.

    /**
     * Takes the next response, which must match one of these, and returns it. They have the same PSN. ACKs of earlier
     * packets are passed over, since a responder may acknowledge any packet, and so is what earlier scenarios left.
     */
    TracePacket expect(TracePacket expected, TracePacket... alternatives) {
        TracePacket wanted = absolute(expected);
        Received response = next(psnOf(wanted), wanted.toString());
        TracePacket matching = Stream.of(alternatives)
                .map(this::absolute)
                .filter(each -> response.differenceFrom(each) == null)
                .findFirst()
                .orElse(wanted);
        return accept(response, matching, null);
    }

    /** As {@link #expect}, for a step that another rule governs. */
    TracePacket expectUnder(Rule rule, TracePacket expected) {
        try {
            return expect(expected);
        } catch (Violation violation) {
            throw violation.of(rule);
        }
    }

    private Received next(int psn, String expected) {
        long deadline = session.now() + session.timing().answerNanos();
        Received older = null;
        for (Received response = session.nextResponse(deadline);
                response != null;
                response = session.nextResponse(deadline)) {
            boolean mayPass = response.opcode() == Opcode.RC_ACK || Psn.distance(base, response.psn()) < 0;
            if (!response.isPositiveResponse() || !mayPass || Psn.distance(psn, response.psn()) >= 0) {
                return response;
            }
            older = response;
        }
        String silence = "in " + Timing.format(session.timing().answerNanos());
        throw new Violation(
                expected, older == null ? "nothing " + silence : "%s, and no more %s".formatted(older, silence));
    }

    private TracePacket accept(Received response, TracePacket expected, @Nullable Rule otherRule) {
        String difference = response.differenceFrom(expected);
        if (difference != null) {
            var violation = new Violation(expected.toString(), response + ". " + difference + ".");
            throw otherRule == null ? violation : violation.of(otherRule);
        }
        if (response.isPositiveResponse()) {
            session.onExecuted(response.psn());
        }
        return response.packet();
    }

    /** Expects the ACK of a duplicate, which may have any PSN from the duplicate's to the newest. */
    TracePacket expectAckOfAny(int from, int to) {
        int first = Psn.add(base, from);
        Received response = next(first, "%s, or one for a PSN up to %d".formatted(ack().psn(first), Psn.add(base, to)));
        return accept(response, ack().psn(first + Math.clamp(Psn.distance(first, response.psn()), 0, to - from)), null);
    }

    /** Expects the responses to a READ, and returns their bytes. */
    byte[] expectRead(int psn, int bytes) {
        int packets = Psn.packetsFor(bytes, mtu);
        ByteBuffer payload = ByteBuffer.allocate(bytes);
        for (int i = 0; i < packets; i++) {
            TracePacket response =
                    readResponse().psn(psn + i).with(Field.PAYLOAD_BYTES, Math.min(mtu, payload.remaining()));
            if (packets > 1 && i < packets - 1) {
                response = i == 0 ? response.first() : response.middle();
            } else if (packets > 1) {
                response = response.last();
            }
            payload.put(expect(response).payload());
        }
        return payload.array();
    }

    /** Sends an atomic, and returns the value that it found. */
    long atomic(TracePacket request) {
        send(request);
        return expect(anyAtomicAck(psnOf(request))).get(Field.ORIGINAL_VALUE);
    }

    private static TracePacket anyAtomicAck(int psn) {
        return TracePacket.atomicAck().psn(psn);
    }

    /** Expects an RNR NAK with any timer code. */
    void expectRnrNak(int psn) {
        expect(
                TracePacket.rnrNak(0).psn(psn),
                IntStream.range(1, 32)
                        .mapToObj(code -> TracePacket.rnrNak(code).psn(psn))
                        .toArray(TracePacket[]::new));
    }

    /** Expects no response at all, other than those that earlier scenarios left. */
    void expectSilence() {
        expectNone("nothing", response -> !response.isPositiveResponse() || Psn.distance(base, response.psn()) >= 0);
    }

    /** Expects no sign that the request with this PSN, or a later one, was executed. A NAK is allowed. */
    void expectNotExecuted(int psn) {
        int first = Psn.add(base, psn);
        expectNone(
                "nothing or a NAK, since PSN %d must not be executed".formatted(first),
                response -> response.isPositiveResponse() && Psn.distance(first, response.psn()) >= 0);
    }

    void expectNoNak() {
        expectNone("an ACK or nothing", response -> !response.isPositiveResponse());
    }

    private void expectNone(String expected, Predicate<Received> isWrong) {
        for (Received response : responsesUntilQuiet()) {
            if (isWrong.test(response)) {
                throw new Violation(expected, response.toString());
            }
        }
    }

    /** The first few responses of the device's reaction time. */
    private List<Received> responsesUntilQuiet() {
        List<Received> responses = new ArrayList<>();
        long deadline = session.now() + session.timing().reactionNanos();
        for (Received response = session.nextResponse(deadline);
                response != null;
                response = session.nextResponse(deadline)) {
            if (responses.size() < FAR) {
                responses.add(response);
            }
        }
        return responses;
    }

    /** The first response of the connection, which answered one plain request. */
    TracePacket firstResponse() {
        return Objects.requireNonNull(session.firstResponse()).packet();
    }

    static void expectMsn(TracePacket response, long msn) {
        if (response.get(Field.MSN) != (msn & Psn.MASK)) {
            throw new Violation("a response with MSN " + (msn & Psn.MASK), response.toString());
        }
    }

    static long msnOf(TracePacket response) {
        return response.get(Field.MSN);
    }

    /** The QP must still take the next request. */
    void expectWorking() {
        var after = new ResponderTrial(session);
        long start = session.now();
        after.send(after.plain(0));
        try {
            after.expect(after.answerToPlain(0));
            session.timing().onAnswer(session.now() - start);
        } catch (Violation violation) {
            throw violation.inStep("for the plain request that ends every scenario");
        }
    }
}
