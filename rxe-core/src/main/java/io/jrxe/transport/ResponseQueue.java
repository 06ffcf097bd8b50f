package io.jrxe.transport;

import io.jrxe.memory.AccessFlags;
import io.jrxe.memory.MemoryFault;
import io.jrxe.observe.Counter;
import io.jrxe.queue.Ring;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketSink;
import io.jrxe.wire.PacketWriter;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;

/**
 * What an RC responder owes its peer. Responses are made as they leave: answers to fetches in order, and then one
 * acknowledgement for everything else.
 */
final class ResponseQueue {
    /** How many answers are remembered: twice the greatest READ depth, since Linux does not count its FLUSHes. */
    static final int MAX_RESOURCES = 256;

    private static final int BYTES_PER_BURST = 64 << 10;
    private static final int NO_SYNDROME = -1;

    /** The answer to one fetch, kept in case it is asked for again. */
    private static final class ResponderResource {
        Opcode request = Opcode.RC_READ_REQUEST;
        long first;
        long end;
        long original;
        int msn;
        /** The position after the furthest response that has ever left. */
        long sentUntil;

        /** What is being sent: the whole answer, or the part that a duplicate asked for. */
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

    private final Qp qp;
    private final Responder responder;
    private final Ring<ResponderResource> resources = new Ring<>(MAX_RESOURCES, ResponderResource::new);
    /** No answer before this index is pending. */
    private int oldestPending;

    private int msn;
    private int syndrome = NO_SYNDROME;
    private long syndromePosition;
    private boolean isFinal;

    ResponseQueue(Qp qp, Responder responder) {
        this.qp = qp;
        this.responder = responder;
    }

    /** A QP in error still says why, or else acknowledges what its application has been given. */
    void stop() {
        if (!isFinal) {
            oldestPending = resources.size();
            syndrome = syndrome == Syndrome.ACK && qp.completions.overflow() == null ? syndrome : NO_SYNDROME;
        }
    }

    /** A packet of a SEND or WRITE was carried out. An ACK or NAK that has not left yet becomes an ACK of it. */
    void onData(long position, boolean endsMessage, boolean ackRequested) {
        if (endsMessage) {
            msn++;
        }
        if (ackRequested || syndrome != NO_SYNDROME) {
            setPendingAeth(position, Syndrome.ACK);
        }
    }

    /** Owes an ACK, unless a NAK is due, which says more. */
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
        qp.scheduleTx();
    }

    boolean hasRoom() {
        return !resources.isFull() || oldestPending > 0;
    }

    /** Owes the answer to a fetch, which acknowledges all before it, and returns the position after it. */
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

    /** Answers a duplicate: a READ from memory, and the others from what was kept. Returns false if it fits none. */
    boolean replay(long position, Packet request) {
        int index = resources.size() - 1;
        while (index >= 0 && resources.get(index).first > position) {
            index--;
        }
        ResponderResource resource = index < 0 ? null : resources.get(index);
        if (resource == null || resource.request != request.opcode() || position + packetsFor(request) > resource.end) {
            return false;
        }
        if (!resource.isPending() || position < resource.next) {
            schedule(resource, position, request);
            oldestPending = Math.min(oldestPending, index);
        }
        return true;
    }

    private int packetsFor(Packet request) {
        return request.opcode() == Opcode.RC_READ_REQUEST ? Psn.packetsFor(request.dmaLength(), qp.mtuBytes()) : 1;
    }

    private void schedule(ResponderResource resource, long position, Packet request) {
        resource.from = position;
        resource.next = position;
        resource.until = position + packetsFor(request);
        resource.address = request.remoteAddress();
        resource.key = request.remoteKey();
        resource.remainingBytes = request.opcode() == Opcode.RC_READ_REQUEST ? request.dmaLength() : 0;
        qp.scheduleTx();
    }

    /** Returns whether more is owed. */
    boolean transmit(PacketSink sink) {
        int packetsLeft = BYTES_PER_BURST / qp.mtuBytes();
        while (oldestPending < resources.size()) {
            ResponderResource resource = resources.get(oldestPending);
            if (!resource.isPending()) {
                oldestPending++;
            } else if (packetsLeft-- > 0 && sink.hasRoom()) {
                sendNext(sink, resource);
            } else {
                return true;
            }
        }
        if (syndrome != NO_SYNDROME && sink.hasRoom()) {
            sendAcknowledge(sink, syndromePosition, syndrome);
            syndrome = NO_SYNDROME;
        }
        return syndrome != NO_SYNDROME;
    }

    private void sendAcknowledge(PacketSink sink, long position, int value) {
        if (value == Syndrome.NAK_SEQUENCE) {
            qp.diagnostics.count(Counter.OUT_OF_SEQ_REQUEST);
        } else if (Syndrome.isRnrNak(value)) {
            qp.diagnostics.count(Counter.SEND_RNR_ERR);
        }
        qp.begin(sink, Opcode.RC_ACK, position, 0).aeth(value, msn);
        qp.commit(sink);
    }

    private void sendNext(PacketSink sink, ResponderResource resource) {
        try {
            if (resource.request.has(Header.ATOMIC_ETH)) {
                qp.begin(sink, Opcode.RC_ATOMIC_ACK, resource.next, 0)
                        .aeth(Syndrome.ACK, resource.msn)
                        .originalValue(resource.original);
            } else {
                writeReadResponse(sink, resource);
            }
            qp.commit(sink);
            if (resource.next < resource.sentUntil) {
                qp.diagnostics.count(Counter.RESENT_PKTS);
            }
            resource.sentUntil = Math.max(resource.sentUntil, ++resource.next);
        } catch (MemoryFault fault) {
            onUnreadable(sink, resource, fault);
        }
    }

    private void writeReadResponse(PacketSink sink, ResponderResource resource) throws MemoryFault {
        int bytes = (int) Math.min(resource.remainingBytes, qp.mtuBytes());
        Opcode.Part part = Opcode.Part.of(resource.next == resource.from, resource.next == resource.until - 1);
        Opcode opcode = Opcode.of(QpType.RC, Opcode.Kind.READ_RESPONSE, part, false, false);
        PacketWriter response = qp.begin(sink, opcode, resource.next, bytes);
        if (opcode.has(Header.AETH)) {
            response.aeth(Syndrome.ACK, resource.msn);
        }
        if (bytes > 0) {
            qp.remoteMemory(resource.key, resource.address, bytes, AccessFlags.of(Access.REMOTE_READ))
                    .load(resource.address, response.memory(), response.payloadOffset(), bytes);
            resource.address += bytes;
            resource.remainingBytes -= bytes;
        }
    }

    /** A late duplicate of a finished READ must not fail a healthy QP, so only a requester that still waits suffers. */
    private void onUnreadable(PacketSink sink, ResponderResource resource, MemoryFault fault) {
        resource.until = resource.next;
        if (resource.sentUntil == resource.end) {
            sendAcknowledge(sink, resource.next, Syndrome.NAK_ACCESS);
        } else {
            oldestPending = resources.size();
            fatalNak(resource.next, Syndrome.NAK_ACCESS);
            responder.fail(resource.request, Psn.of(resource.next), RequestError.access(fault));
        }
    }
}
