package io.jrxe.tools.conform.session;

import io.jrxe.sim.ScriptedPeer;
import io.jrxe.sim.TracePacket;
import io.jrxe.sim.TracePacket.Field;
import io.jrxe.sim.live.ScriptedPeers;
import io.jrxe.wire.Psn;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The scripted peer on one connection, with the PSNs of both directions, which go on from scenario to scenario. */
public final class Session {
    private final Tester tester;
    private final Connection connection;
    private final CheckedWire wire;
    private final ScriptedPeer peer;
    private final RequestLog requests;
    private int nextPsn;
    private long promptedAt = -1;
    private @Nullable TracePacket prompt;
    private @Nullable Received firstResponse;

    public Session(Tester tester, Connection connection) {
        this.tester = tester;
        this.connection = connection;
        this.wire = new CheckedWire(tester, connection);
        this.peer = ScriptedPeers.on(wire, connection.mtu());
        this.requests =
                new RequestLog(connection.device().psn(), connection.mtu().bytes());
        this.nextPsn = connection.own().psn();
        tester.usedQpNumbers().add(connection.own().qpNumber());
    }

    public Connection connection() {
        return connection;
    }

    public Timing timing() {
        return tester.timing();
    }

    public boolean seesIpHeaders() {
        return tester.settings().frames().isPresent();
    }

    public RequestLog requests() {
        return requests;
    }

    /** The PSN that the device's responder should expect. */
    public int nextPsn() {
        return nextPsn;
    }

    /** Notes that the device has executed our requests up to and with this PSN. */
    public void onExecuted(int psn) {
        if (Psn.distance(nextPsn, psn) >= 0) {
            nextPsn = Psn.add(psn, 1);
        }
    }

    /** The first response on this connection, or null if there has been none. */
    public @Nullable Received firstResponse() {
        return firstResponse;
    }

    public long now() {
        return wire.nanoTime();
    }

    public void send(List<TracePacket> packets) {
        peer.inject(packets.stream().map(this::addressed).toArray(TracePacket[]::new));
    }

    /** The ID can be chosen only if {@link #seesIpHeaders}. */
    public void sendWithIpId(TracePacket packet, int id) {
        wire.setIpId(id);
        send(List.of(packet));
        wire.setIpId(0);
    }

    /** Sends a packet whose bytes are changed before its ICRC is computed. */
    public void sendAltered(TracePacket packet, UnaryOperator<byte[]> change) {
        peer.injectBytes(change.apply(peer.encode(addressed(packet))), /* seal= */ true);
    }

    /** Sends a packet with one bit flipped after its ICRC is computed, so many bytes before its end. */
    public void sendCorrupted(TracePacket packet, int bytesFromEnd) {
        byte[] bytes = wire.sealed(peer.encode(addressed(packet)));
        bytes[bytes.length - bytesFromEnd] ^= 0x10;
        peer.injectBytes(bytes, /* seal= */ false);
    }

    private TracePacket addressed(TracePacket packet) {
        return packet.with(Field.DESTINATION_QP, connection.device().qpNumber());
    }

    /** Returns the next response that has come by a deadline, or null. The device's requests are answered meanwhile. */
    public @Nullable Received nextResponse(long deadline) {
        for (Received received = next(deadline); received != null; received = next(deadline)) {
            if (received.opcode().isResponse()) {
                firstResponse = Objects.requireNonNullElse(firstResponse, received);
                return received;
            }
            answerWith(requests.add(received));
        }
        return null;
    }

    /** Returns the next request that has come by a deadline, or null. It is in the log, and is not answered. */
    public @Nullable Request nextRequest(long deadline) {
        for (Received received = next(deadline); received != null; received = next(deadline)) {
            if (!received.opcode().isResponse()) {
                return requests.add(received);
            }
            if (prompt != null && received.isRnrNak()) {
                send(List.of(prompt));
            }
        }
        return null;
    }

    /** A stream of packets cannot put the deadline off. The one that shows it has passed is lost to the caller. */
    private @Nullable Received next(long deadline) {
        TracePacket packet = peer.poll(Duration.ofNanos(Math.max(0, deadline - now())));
        if (packet == null) {
            return null;
        }
        var received = new Received(packet, wire.lastOpcode(), wire.lastArrivalNanos());
        if (received.nanos() > deadline && !received.opcode().isResponse()) {
            requests.add(received);
        }
        return received.nanos() > deadline ? null : received;
    }

    /** Does what a responder does with a request that has just come: it answers all that it can, or the duplicate. */
    public void answerWith(Request newest) {
        if (newest.position() < requests.oldest()) {
            send(requests.responsesTo(newest));
        } else {
            answerAll();
        }
    }

    /** Answers the requests that have come in order. Each message gets its own answer, and so does the last packet. */
    public void answerAll() {
        long position = requests.oldest();
        for (Request request = requests.at(position); request != null; request = requests.at(position)) {
            position = request.end();
            if (request.opcode().endsMessage() || requests.at(position) == null) {
                answer(request);
            }
        }
    }

    /** Answers one request, which acknowledges the earlier ones too. */
    public void answer(Request request) {
        send(requests.responsesTo(request));
        requests.answeredUntil(request.end());
    }

    /**
     * Sends the request that the device's program waits for, if all its own have been answered and it waits for one.
     */
    public void promptIfDue() {
        Connection.Requester requester = connection.requester();
        Request last = requests.lastMessage();
        long turn = last == null ? 0 : last.end();
        if (requester == null || requests.oldest() != requests.end() || promptedAt == turn) {
            return;
        }
        promptedAt = turn;
        TracePacket next =
                requester.prompter().after(last == null ? null : last.opcode().kind());
        if (next != null) {
            prompt = next.psn(nextPsn).ackRequested(true);
            send(List.of(prompt));
            onExecuted(nextPsn);
        }
    }

    /** Makes the device's QP fail, whichever role it has. */
    public void breakQp() {
        send(List.of(
                TracePacket.nak(3).psn(Psn.of(requests.oldest())),
                TracePacket.send().first().psn(nextPsn)));
    }
}
