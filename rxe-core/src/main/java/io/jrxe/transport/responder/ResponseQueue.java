package io.jrxe.transport.responder;

import io.jrxe.memory.AccessFlags;
import io.jrxe.memory.MemoryFault;
import io.jrxe.memory.QpMemory;
import io.jrxe.observe.Counter;
import io.jrxe.port.Port;
import io.jrxe.queue.Ring;
import io.jrxe.transport.context.QpContext;
import io.jrxe.transport.context.QpDiagnostics;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketSink;
import io.jrxe.wire.PacketWriter;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The responses that an RC responder has yet to send. Those of its responder resources go first, in order. One ACK or
 * NAK then covers everything else. A response is built only when it is sent.
 */
final class ResponseQueue {
    /** Twice the greatest READ depth, because rxe does not count its FLUSHes against that depth. */
    static final int MAX_RESOURCES = 256;

    private static final int BYTES_PER_BURST = 64 << 10;
    private static final int NO_SYNDROME = -1;
    private static final long NO_POSITION = -1;

    /** A request whose memory was gone when its response was due. */
    record Failure(Opcode request, int psn, MemoryFault fault) {}

    /** One READ, atomic or FLUSH, kept so that a duplicate can be answered (rxe: resp_res). */
    private static final class ResponderResource {
        Opcode request = Opcode.RC_READ_REQUEST;
        long first;
        long end;
        long original;
        int msn;

        /** The position after the furthest response that has ever left. */
        long sentUntil;

        /** What is being sent: the whole response, or the part that a duplicate asked for. */
        long from;

        long next;
        long until;
        long address;
        long remainingBytes;
        int key;

        boolean isPending() {
            return next < until;
        }
    }

    private final QpContext context;
    private final QpMemory memory;
    private final QpDiagnostics diagnostics;
    private final Ring<ResponderResource> resources = new Ring<>(MAX_RESOURCES, ResponderResource::new);
    /** No resource before this index is pending. */
    private int oldestPending;

    private int msn;
    private int syndrome = NO_SYNDROME;
    private long syndromePosition;
    private boolean isFinal;

    /** The newest SEND or WRITE packet that asked for an ACK, until a response has covered it. */
    private long unacknowledged = NO_POSITION;

    /** A persistent FLUSH whose sync is running or has failed. No later request is executed meanwhile. */
    private @Nullable ResponderResource unsynced;

    private @Nullable MemoryFault syncFault;

    ResponseQueue(QpContext context, QpMemory memory, QpDiagnostics diagnostics) {
        this.context = context;
        this.memory = memory;
        this.diagnostics = diagnostics;
    }

    /**
     * Drops what a QP in ERR no longer sends. A fatal NAK stays, with the responses before it. Otherwise an ACK
     * replaces any NAK or response that would have acknowledged a delivered message.
     */
    void stop(boolean keepAck) {
        if (isFinal) {
            return;
        }
        oldestPending = resources.size();
        if (keepAck && unacknowledged != NO_POSITION) {
            setPendingAeth(unacknowledged, Syndrome.ACK);
        } else if (!keepAck || syndrome != Syndrome.ACK) {
            syndrome = NO_SYNDROME;
        }
    }

    /**
     * Queues the ACK or fatal NAK that {@link #stop} kept on a port, ahead of any DREQ. It drops the other responses.
     */
    void detachAck(Port port) {
        if (syndrome != NO_SYNDROME) {
            port.scheduleFirst(new ClosedQpAck(port, context, Psn.of(syndromePosition), syndrome, msn, diagnostics));
        }
        syndrome = NO_SYNDROME;
        oldestPending = resources.size();
    }

    /** A packet of a SEND or WRITE was executed. An ACK or NAK that has not left yet becomes an ACK of it. */
    void onData(long position, boolean endsMessage, boolean ackRequested) {
        if (endsMessage) {
            msn++;
        }
        if (ackRequested || syndrome != NO_SYNDROME) {
            unacknowledged = position;
            setPendingAeth(position, Syndrome.ACK);
        }
    }

    /** Queues an ACK, unless a NAK is queued, which acknowledges as much. */
    void acknowledge(long position) {
        if (syndrome == NO_SYNDROME) {
            setPendingAeth(position, Syndrome.ACK);
        }
    }

    void nak(long position, int nak) {
        setPendingAeth(position, nak);
    }

    void fatalNak(long position, int nak) {
        isFinal = true;
        setPendingAeth(position, nak);
    }

    private void setPendingAeth(long position, int newSyndrome) {
        syndrome = newSyndrome;
        syndromePosition = position;
    }

    int msn() {
        return msn;
    }

    boolean hasRoom() {
        return !resources.isFull() || oldestPending > 0;
    }

    /**
     * Takes a responder resource, and returns the position after the request (rxe: rxe_prepare_res). Its response
     * acknowledges all earlier requests.
     */
    long onRdAtomic(long position, Packet request, long original) {
        if (resources.isFull()) {
            resources.removeFirst();
            oldestPending--;
        }
        ResponderResource resource = resources.append();
        resource.request = request.opcode();
        resource.first = position;
        resource.end = position + packetsFor(request);
        resource.original = original;
        resource.msn = ++msn;
        resource.sentUntil = position;
        schedule(resource, position, request);
        syndrome = NO_SYNDROME;
        return resource.end;
    }

    /**
     * Responds to a duplicate: a READ from memory, and the others from the saved result. Returns false if no resource
     * matches (rxe: find_resource).
     */
    boolean replay(long position, Packet request) {
        int index = resources.size() - 1;
        while (index >= 0 && resources.get(index).first > position) {
            index--;
        }
        ResponderResource resource = index < 0 ? null : resources.get(index);
        if (resource == null || resource.request != request.opcode() || position + packetsFor(request) > resource.end) {
            return false;
        }
        if (resource.isPending()) {
            extend(resource, position, request);
        } else {
            schedule(resource, position, request);
        }
        oldestPending = Math.min(oldestPending, index);
        // The response covers an older ACK. That would follow it, and fail rxe's QP if the response is partly lost.
        if (syndrome == Syndrome.ACK && syndromePosition < resource.first) {
            syndrome = NO_SYNDROME;
        }
        return true;
    }

    /** Makes a response that is under way cover a duplicate too, which may ask for only a few packets of it. */
    private void extend(ResponderResource resource, long position, Packet request) {
        long until = position + packetsFor(request);
        long bytesAhead = (position - resource.next) * context.mtuBytes();
        if (position < resource.next) {
            long oldUntil = resource.until;
            long bytesToOldUntil = resource.remainingBytes - bytesAhead;
            schedule(resource, position, request);
            if (oldUntil > until) {
                resource.until = oldUntil;
                resource.remainingBytes = bytesToOldUntil;
            }
        } else if (until > resource.until) {
            resource.until = until;
            resource.remainingBytes = bytesAhead + request.dmaLength();
        }
    }

    private int packetsFor(Packet request) {
        return request.opcode() == Opcode.RC_READ_REQUEST ? Psn.packetsFor(request.dmaLength(), context.mtuBytes()) : 1;
    }

    private void schedule(ResponderResource resource, long position, Packet request) {
        resource.from = position;
        resource.next = position;
        resource.until = position + packetsFor(request);
        resource.address = request.remoteAddress();
        resource.key = request.remoteKey();
        resource.remainingBytes = request.opcode() == Opcode.RC_READ_REQUEST ? request.dmaLength() : 0;
    }

    /** Holds back the response to the newest request, a persistent FLUSH, until {@link #onSyncDone}. */
    void awaitSync() {
        unsynced = resources.get(resources.size() - 1);
    }

    /** Whether a FLUSH has not been made persistent, either so far or at all. */
    boolean isUnsynced() {
        return unsynced != null;
    }

    void onSyncDone(@Nullable MemoryFault fault) {
        syncFault = fault;
        if (fault == null) {
            unsynced = null;
        }
    }

    boolean hasPacketDue() {
        ResponderResource next = nextResource();
        return next == null ? syndrome != NO_SYNDROME : !isSyncing(next);
    }

    private boolean isSyncing(ResponderResource resource) {
        return resource == unsynced && syncFault == null;
    }

    /** The oldest resource that has a response to send. */
    private @Nullable ResponderResource nextResource() {
        while (oldestPending < resources.size() && !resources.get(oldestPending).isPending()) {
            oldestPending++;
        }
        return oldestPending < resources.size() ? resources.get(oldestPending) : null;
    }

    /** Writes a bounded number of responses. If one cannot be built, queues a fatal NAK and returns why. */
    @Nullable
    Failure transmit(PacketSink sink) {
        int packetsLeft = BYTES_PER_BURST / context.mtuBytes();
        Failure failure = null;
        for (ResponderResource resource = nextResource(); resource != null; resource = nextResource()) {
            if (isSyncing(resource) || packetsLeft-- == 0 || !sink.hasRoom()) {
                return null;
            }
            failure = sendNext(sink, resource);
        }
        transmitAck(sink);
        return failure;
    }

    /** Writes the queued ACK or NAK, if no response must go before it. */
    void transmitAck(PacketSink sink) {
        if (syndrome != NO_SYNDROME && nextResource() == null && sink.hasRoom()) {
            sendAcknowledge(sink, syndromePosition, syndrome);
            syndrome = NO_SYNDROME;
        }
    }

    /** rxe: send_ack. */
    private void sendAcknowledge(PacketSink sink, long position, int value) {
        if (value == Syndrome.NAK_SEQUENCE) {
            diagnostics.count(Counter.OUT_OF_SEQ_REQUEST);
        } else if (Syndrome.isRnrNak(value)) {
            diagnostics.count(Counter.SEND_RNR_ERR);
        }
        context.beginPacket(sink, Opcode.RC_ACK, position, 0).aeth(value, msn);
        commit(sink, position, 0);
    }

    /** Any response acknowledges all requests before its own position. */
    private void commit(PacketSink sink, long position, int payloadBytes) {
        if (position >= unacknowledged) {
            unacknowledged = NO_POSITION;
        }
        sink.commit();
        diagnostics.onSent(payloadBytes);
    }

    private @Nullable Failure sendNext(PacketSink sink, ResponderResource resource) {
        if (resource == unsynced) {
            return onMemoryFault(sink, resource, Objects.requireNonNull(syncFault));
        }
        try {
            int payloadBytes = 0;
            if (resource.request.has(Header.ATOMIC_ETH)) {
                context.beginPacket(sink, Opcode.RC_ATOMIC_ACK, resource.next, 0)
                        .aeth(Syndrome.ACK, resource.msn)
                        .originalValue(resource.original);
            } else {
                payloadBytes = writeReadResponse(sink, resource);
            }
            commit(sink, resource.next, payloadBytes);
            if (resource.next < resource.sentUntil) {
                diagnostics.count(Counter.RESENT_PKTS);
            }
            resource.sentUntil = Math.max(resource.sentUntil, ++resource.next);
            return null;
        } catch (MemoryFault fault) {
            return onMemoryFault(sink, resource, fault);
        }
    }

    /** Returns the length of the payload (rxe: read_reply). */
    private int writeReadResponse(PacketSink sink, ResponderResource resource) throws MemoryFault {
        int bytes = (int) Math.min(resource.remainingBytes, context.mtuBytes());
        Opcode.Part part = Opcode.Part.of(resource.next == resource.from, resource.next == resource.until - 1);
        Opcode opcode = Opcode.of(QpType.RC, Opcode.Kind.READ_RESPONSE, part, false, false);
        PacketWriter response = context.beginPacket(sink, opcode, resource.next, bytes);
        if (opcode.has(Header.AETH)) {
            response.aeth(Syndrome.ACK, resource.msn);
        }
        if (bytes > 0) {
            memory.remote(resource.key, resource.address, bytes, AccessFlags.of(Access.REMOTE_READ))
                    .load(
                            resource.address,
                            response.memory(),
                            response.payloadOffset(),
                            bytes,
                            resource.remainingBytes - bytes);
            resource.address += bytes;
            resource.remainingBytes -= bytes;
        }
        return bytes;
    }

    /**
     * Sends a NAK. The QP fails only if the response was never sent in full, because a late duplicate of a finished
     * READ must not fail a healthy QP.
     */
    private @Nullable Failure onMemoryFault(PacketSink sink, ResponderResource resource, MemoryFault fault) {
        resource.until = resource.next;
        if (resource.sentUntil == resource.end) {
            sendAcknowledge(sink, resource.next, Syndrome.NAK_ACCESS);
            return null;
        }
        oldestPending = resources.size();
        fatalNak(resource.next, Syndrome.NAK_ACCESS);
        return new Failure(resource.request, Psn.of(resource.next), fault);
    }
}
