package io.jrxe.transport;

import io.jrxe.observe.Counter;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketSink;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;

/** The responder of RC: carries out each request once and in order, whatever the network does to the packets. */
final class ReliableResponder extends Responder {
    /** What the requester has been told about the expected packet. */
    private enum Told {
        NOTHING,
        GAP,
        GAP_TWICE,
        NOT_READY
    }

    private static final long NO_POSITION = -1;

    private final Replies replies;
    private final ReorderStore.Shelf early;
    private Told told = Told.NOTHING;
    private long newestDataPosition = NO_POSITION;
    private long newestUnansweredDuplicate = NO_POSITION;

    ReliableResponder(Qp qp, int psn) {
        super(qp, psn);
        this.replies = new Replies(qp, this);
        this.early = qp.shared().reorderStore().newShelf();
    }

    @Override
    boolean transmit(PacketSink sink) {
        return replies.transmit(sink);
    }

    @Override
    void stop() {
        early.close();
        replies.stop();
    }

    @Override
    void onRequest(Packet request, Datagram datagram, int ipId) {
        long position = Psn.positionNear(expected, request.psn());
        if (position < expected) {
            onDuplicate(position, request);
        } else if (position > expected) {
            onEarly(position, request);
        } else {
            executeWithFollowers(request);
        }
    }

    private void executeWithFollowers(Packet request) {
        for (Packet next = request; next != null; next = early.take(expected)) {
            long position = expected;
            if (!execute(next)) {
                return;
            }
            early.discard(position, expected);
        }
        if (!early.isEmpty()) {
            reportGap(Told.GAP);
        }
    }

    private void onEarly(long position, Packet request) {
        // After an RNR NAK the requester sends everything again anyway.
        if (told != Told.NOT_READY && !qp.shared().strict() && early.keep(expected, position, request)) {
            qp.journal.count(Counter.REORDERED_PKTS);
        } else {
            qp.journal.count(Counter.DROP_OUT_OF_SEQUENCE);
        }
        // Each NAK makes the requester send again, so one for each gap is enough.
        if (told == Told.NOTHING) {
            reportGap(Told.GAP);
        }
    }

    private void onDuplicate(long position, Packet request) {
        qp.journal.count(Counter.DUPLICATE_REQUEST);
        if (!carriesData(request.opcode())) {
            if (!replies.repeat(position, request)) {
                qp.journal.count(Counter.DROP_STALE_REQUEST);
            }
        } else if (told == Told.GAP && !early.isEmpty()) {
            // The requester is resending what we have, so it may have missed the NAK.
            reportGap(Told.GAP_TWICE);
        } else if (newestDataPosition == NO_POSITION) {
            qp.journal.count(Counter.DROP_STALE_REQUEST);
        } else if (endedWithFetch()
                && position > newestUnansweredDuplicate
                && !qp.shared().strict()) {
            // The fetch's answer acknowledges this too, and Linux fails its QP on an older ACK in the midst of a READ.
            newestUnansweredDuplicate = position;
        } else {
            // Linux would take an ACK with the PSN of a later READ as that READ's whole answer.
            replies.acknowledge(newestDataPosition);
        }
    }

    private boolean endedWithFetch() {
        return newestDataPosition < expected - 1;
    }

    private void reportGap(Told nowTold) {
        told = nowTold;
        replies.refuse(expected, Syndrome.NAK_SEQUENCE);
    }

    /** Returns whether the packet was carried out. */
    private boolean execute(Packet request) {
        try {
            inbound.checkOrder(request.opcode());
            if (!(carriesData(request.opcode()) ? executeData(request) : executeFetch(request))) {
                return false;
            }
            told = Told.NOTHING;
            return true;
        } catch (Refusal refusal) {
            replies.refuseFinally(expected, refusal.kind.syndrome);
            fail(request.opcode(), request.psn(), refusal);
            return false;
        }
    }

    private boolean executeData(Packet request) throws Refusal {
        if (!inbound.accept(request)) {
            told = Told.NOT_READY;
            replies.refuse(expected, Syndrome.rnrNak(qp.attributes().minRnrTimer()));
            return false;
        }
        newestDataPosition = expected++;
        replies.onData(newestDataPosition, request.opcode().endsMessage(), request.ackRequested());
        return true;
    }

    private boolean executeFetch(Packet request) throws Refusal {
        if (!replies.hasRoom()) {
            qp.journal.count(Counter.DROP_RESPONDER_BUSY);
            return false;
        }
        long original = Fetches.execute(qp, request);
        expected = replies.onFetch(expected, request, original);
        return true;
    }

    private static boolean carriesData(Opcode opcode) {
        return opcode.kind() == Opcode.Kind.SEND || opcode.kind() == Opcode.Kind.WRITE;
    }
}
