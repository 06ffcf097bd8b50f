package io.jrxe.transport.requester;

import io.jrxe.queue.Ring;
import io.jrxe.transport.path.Ah;
import io.jrxe.transport.path.PeerSendWindow;
import io.jrxe.verbs.SendRequest;
import io.jrxe.wire.Psn;
import org.jspecify.annotations.Nullable;

/**
 * The send WQEs of a QP, laid out as one stream of packets. A position in the stream is a PSN that never wraps. The
 * cursors always satisfy {@code acknowledged <= next <= highest}.
 */
final class SendQueue {
    private final Ring<SendWqe> wqes;
    private final int mtuBytes;
    private final int readChunkPackets;

    private long acknowledged;
    private long next;
    private long highest;
    private long end;
    private long endTruesize;
    private long endRdAtomics;
    private long endResponses;
    /** The index of the request that holds {@link #next}, or of a local one that waits before it. */
    private int cursor;
    /** How many requests, from the oldest, have been started. */
    private int started;

    /**
     * READs are requested in chunks. These are counted from the READ's start, so that a retransmission stays in one.
     */
    SendQueue(int depth, int firstPsn, int mtuBytes, int readChunkPackets) {
        this.wqes = new Ring<>(depth, SendWqe::new);
        this.mtuBytes = mtuBytes;
        this.readChunkPackets = readChunkPackets;
        acknowledged = next = highest = end = firstPsn;
    }

    boolean hasRoomFor(int requests) {
        return requests <= wqes.capacity() - wqes.size();
    }

    int size() {
        return wqes.size();
    }

    boolean isEmpty() {
        return wqes.isEmpty();
    }

    SendWqe append(SendRequest request, @Nullable Ah ah) {
        SendWqe wqe = wqes.append();
        wqe.copyFrom(request, ah);
        wqe.first = end;
        wqe.packets = wqe.isLocal() ? 0 : ah != null ? 1 : Psn.packetsFor(wqe.length, mtuBytes);
        wqe.packetTruesize = PeerSendWindow.truesizeOf((int) Math.min(wqe.length, mtuBytes));
        wqe.truesizeBefore = endTruesize;
        wqe.rdAtomicsBefore = endRdAtomics;
        wqe.responsesBefore = endResponses;
        endResponses += wqe.isRdAtomic() ? (long) wqe.packets * wqe.packetTruesize : 0;
        end = wqe.end();
        endTruesize += (long) wqe.packets * wqe.packetTruesize;
        endRdAtomics += wqe.isRdAtomic() ? Math.ceilDiv(wqe.packets, readChunkPackets) : 0;
        return wqe;
    }

    SendWqe oldest() {
        return wqes.get(0);
    }

    /** Whether the oldest request has been carried out, or acknowledged in full. */
    boolean isOldestFinished() {
        return started > 0 && acknowledged >= oldest().end();
    }

    SendWqe removeOldest() {
        cursor = Math.max(0, cursor - 1);
        started = Math.max(0, started - 1);
        return wqes.removeFirst();
    }

    /** Forgets what was sent, after every request has been removed. */
    void skipToEnd() {
        acknowledged = next = highest = end;
    }

    /** The request to work on, if there is one. */
    @Nullable
    SendWqe current() {
        return cursor < wqes.size() ? wqes.get(cursor) : null;
    }

    boolean isCurrentStarted() {
        return cursor < started;
    }

    boolean isCurrentOldest() {
        return cursor == 0;
    }

    boolean hasStartedRequests() {
        return started > 0;
    }

    /** Records that the current request was sent, or carried out, as far as {@code position}. */
    void advanceTo(long position) {
        started = Math.max(started, cursor + 1);
        highest = Math.max(highest, position);
        seek(position);
    }

    /** Goes back to the oldest packet that is not acknowledged. */
    void rewind() {
        cursor = 0;
        seek(acknowledged);
    }

    /** Records that all before {@code position} has arrived. Finished requests must then be removed. */
    void acknowledge(long position) {
        acknowledged = position;
        if (next < position) {
            seek(position);
        }
    }

    private void seek(long position) {
        next = position;
        while (cursor < started && wqes.get(cursor).end() <= position) {
            cursor++;
        }
    }

    long acknowledged() {
        return acknowledged;
    }

    long next() {
        return next;
    }

    long highest() {
        return highest;
    }

    /** The request that holds a position which has been sent and not acknowledged. */
    SendWqe requestAt(long position) {
        int index = 0;
        while (wqes.get(index).end() <= position) {
            index++;
        }
        return wqes.get(index);
    }

    /** How far towards {@code position} an ACK reaches. It stops at a READ, atomic or FLUSH that lacks its response. */
    long reachOfAcknowledgement(long position) {
        for (int index = 0; index < started && wqes.get(index).first < position; index++) {
            if (wqes.get(index).isRdAtomic()) {
                return Math.max(acknowledged, wqes.get(index).first);
            }
        }
        return position;
    }

    /** The position of the first atomic, FLUSH or one-packet READ that is in flight, or else {@link #highest}. */
    long firstShortRdAtomic() {
        for (int index = 0; index < started; index++) {
            SendWqe wqe = wqes.get(index);
            if (wqe.isRdAtomic() && wqe.packets == 1) {
                return wqe.first;
            }
        }
        return highest;
    }

    /** Where the request packet that covers {@code position} starts, if it is sent now. */
    long packetStart(SendWqe wqe, long position) {
        return wqe.isRdAtomic()
                ? Math.max(acknowledged, position - (position - wqe.first) % readChunkPackets)
                : position;
    }

    /** The position after the request packet at {@code position}, which for a READ covers the rest of a chunk. */
    long packetEnd(SendWqe wqe, long position) {
        return wqe.isRdAtomic()
                ? Math.min(wqe.end(), position + readChunkPackets - (position - wqe.first) % readChunkPackets)
                : position + 1;
    }

    int rdAtomicsInFlight() {
        return (int) (rdAtomicsAt(cursor, next) - rdAtomicsAt(0, acknowledged));
    }

    long truesizeAcknowledged() {
        return truesizeAt(0, acknowledged);
    }

    long truesizeSent() {
        return truesizeAt(cursor, next);
    }

    long truesizeUnsent() {
        return endTruesize - truesizeSent();
    }

    /** The truesize of the READ and atomic responses that have been asked for, and have not come. */
    long responsesInFlight() {
        return responsesAt(cursor, next) - responsesAt(0, acknowledged);
    }

    private long responsesAt(int index, long position) {
        if (index == wqes.size()) {
            return endResponses;
        }
        SendWqe wqe = wqes.get(index);
        return wqe.responsesBefore + (wqe.isRdAtomic() ? (position - wqe.first) * wqe.packetTruesize : 0);
    }

    private long rdAtomicsAt(int index, long position) {
        if (index == wqes.size()) {
            return endRdAtomics;
        }
        SendWqe wqe = wqes.get(index);
        return wqe.rdAtomicsBefore + (wqe.isRdAtomic() ? (position - wqe.first) / readChunkPackets : 0);
    }

    private long truesizeAt(int index, long position) {
        if (index == wqes.size()) {
            return endTruesize;
        }
        SendWqe wqe = wqes.get(index);
        return wqe.truesizeBefore + (position - wqe.first) * wqe.packetTruesize;
    }
}
