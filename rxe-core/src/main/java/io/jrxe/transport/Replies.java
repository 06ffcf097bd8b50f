package io.jrxe.transport;

import io.jrxe.memory.MemoryFault;
import io.jrxe.memory.Rights;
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
final class Replies {
    /** How many answers are remembered: twice the greatest READ depth, since Linux does not count its FLUSHes. */
    static final int REMEMBERED = 256;

    private static final int BYTES_PER_TURN = 64 << 10;
    private static final int NO_SYNDROME = -1;

    /** The answer to one fetch, kept in case it is asked for again. */
    private static final class Answer {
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
    private final Ring<Answer> answers = new Ring<>(REMEMBERED, Answer::new);
    /** No answer before this index is pending. */
    private int oldestPending;

    private int msn;
    private int syndrome = NO_SYNDROME;
    private long syndromePosition;
    private boolean isFinal;

    Replies(Qp qp, Responder responder) {
        this.qp = qp;
        this.responder = responder;
    }

    /** A QP in error still says why, or else acknowledges what its application has been given. */
    void stop() {
        if (!isFinal) {
            oldestPending = answers.size();
            syndrome = syndrome == Syndrome.ACK && qp.completions.overflow() == null ? syndrome : NO_SYNDROME;
        }
    }

    /** A packet of a SEND or WRITE was carried out. An ACK or NAK that has not left yet becomes an ACK of it. */
    void onData(long position, boolean endsMessage, boolean ackRequested) {
        if (endsMessage) {
            msn++;
        }
        if (ackRequested || syndrome != NO_SYNDROME) {
            owe(position, Syndrome.ACK);
        }
    }

    /** Owes an ACK, unless a NAK is due, which says more. */
    void acknowledge(long position) {
        if (syndrome == NO_SYNDROME) {
            owe(position, Syndrome.ACK);
        }
    }

    void refuse(long position, int nak) {
        owe(position, nak);
    }

    void refuseFinally(long position, int nak) {
        isFinal = true;
        owe(position, nak);
    }

    private void owe(long position, int newSyndrome) {
        syndrome = newSyndrome;
        syndromePosition = position;
        qp.requestTurn();
    }

    boolean hasRoom() {
        return !answers.isFull() || oldestPending > 0;
    }

    /** Owes the answer to a fetch, which acknowledges all before it, and returns the position after it. */
    long onFetch(long position, Packet request, long original) {
        if (answers.isFull()) {
            answers.removeFirst();
            oldestPending--;
        }
        Answer answer = answers.append();
        answer.request = request.opcode();
        answer.first = position;
        answer.end = position + packetsFor(request);
        answer.original = original;
        answer.msn = ++msn;
        answer.sentUntil = position;
        schedule(answer, position, request);
        syndrome = NO_SYNDROME;
        return answer.end;
    }

    /** Answers a duplicate: a READ from memory, and the others from what was kept. Returns false if it fits none. */
    boolean repeat(long position, Packet request) {
        int index = answers.size() - 1;
        while (index >= 0 && answers.get(index).first > position) {
            index--;
        }
        Answer answer = index < 0 ? null : answers.get(index);
        if (answer == null || answer.request != request.opcode() || position + packetsFor(request) > answer.end) {
            return false;
        }
        if (!answer.isPending() || position < answer.next) {
            schedule(answer, position, request);
            oldestPending = Math.min(oldestPending, index);
        }
        return true;
    }

    private int packetsFor(Packet request) {
        return request.opcode() == Opcode.RC_READ_REQUEST ? Psn.packetsFor(request.dmaLength(), qp.mtuBytes()) : 1;
    }

    private void schedule(Answer answer, long position, Packet request) {
        answer.from = position;
        answer.next = position;
        answer.until = position + packetsFor(request);
        answer.address = request.remoteAddress();
        answer.key = request.remoteKey();
        answer.remainingBytes = request.opcode() == Opcode.RC_READ_REQUEST ? request.dmaLength() : 0;
        qp.requestTurn();
    }

    /** Returns whether more is owed. */
    boolean transmit(PacketSink sink) {
        int packetsLeft = BYTES_PER_TURN / qp.mtuBytes();
        while (oldestPending < answers.size()) {
            Answer answer = answers.get(oldestPending);
            if (!answer.isPending()) {
                oldestPending++;
            } else if (packetsLeft-- > 0 && sink.hasRoom()) {
                sendNext(sink, answer);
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
            qp.journal.count(Counter.OUT_OF_SEQ_REQUEST);
        } else if (Syndrome.isRnrNak(value)) {
            qp.journal.count(Counter.SEND_RNR_ERR);
        }
        qp.begin(sink, Opcode.RC_ACK, position, 0).aeth(value, msn);
        qp.commit(sink);
    }

    private void sendNext(PacketSink sink, Answer answer) {
        try {
            if (answer.request.has(Header.ATOMIC_ETH)) {
                qp.begin(sink, Opcode.RC_ATOMIC_ACK, answer.next, 0)
                        .aeth(Syndrome.ACK, answer.msn)
                        .originalValue(answer.original);
            } else {
                writeReadResponse(sink, answer);
            }
            qp.commit(sink);
            if (answer.next < answer.sentUntil) {
                qp.journal.count(Counter.RESENT_PKTS);
            }
            answer.sentUntil = Math.max(answer.sentUntil, ++answer.next);
        } catch (MemoryFault fault) {
            onUnreadable(sink, answer, fault);
        }
    }

    private void writeReadResponse(PacketSink sink, Answer answer) throws MemoryFault {
        int bytes = (int) Math.min(answer.remainingBytes, qp.mtuBytes());
        Opcode.Part part = Opcode.Part.of(answer.next == answer.from, answer.next == answer.until - 1);
        Opcode opcode = Opcode.of(QpType.RC, Opcode.Kind.READ_RESPONSE, part, false, false);
        PacketWriter response = qp.begin(sink, opcode, answer.next, bytes);
        if (opcode.has(Header.AETH)) {
            response.aeth(Syndrome.ACK, answer.msn);
        }
        if (bytes > 0) {
            qp.remoteMemory(answer.key, answer.address, bytes, Rights.of(Access.REMOTE_READ))
                    .load(answer.address, response.memory(), response.payloadOffset(), bytes);
            answer.address += bytes;
            answer.remainingBytes -= bytes;
        }
    }

    /** A late duplicate of a finished READ must not fail a healthy QP, so only a requester that still waits suffers. */
    private void onUnreadable(PacketSink sink, Answer answer, MemoryFault fault) {
        answer.until = answer.next;
        if (answer.sentUntil == answer.end) {
            sendAcknowledge(sink, answer.next, Syndrome.NAK_ACCESS);
        } else {
            oldestPending = answers.size();
            refuseFinally(answer.next, Syndrome.NAK_ACCESS);
            responder.fail(answer.request, Psn.of(answer.next), Refusal.access(fault));
        }
    }
}
