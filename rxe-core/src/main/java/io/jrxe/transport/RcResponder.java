package io.jrxe.transport;

import io.jrxe.observe.Counter;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketSink;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;

/** The responder of RC: carries out each request once and in order, whatever the network does to the packets. */
final class RcResponder extends Responder {
    /** What the requester has been told about the expected packet. */
    private enum LastNak {
        NONE,
        SEQUENCE,
        SEQUENCE_REPEATED,
        RNR
    }

    private static final long NO_POSITION = -1;

    private final ResponseQueue responses;
    private final ReorderStore.QpBuffer outOfOrder;
    private LastNak lastNak = LastNak.NONE;
    private long newestDataPosition = NO_POSITION;
    private long newestUnansweredDuplicate = NO_POSITION;

    RcResponder(Qp qp, int psn) {
        super(qp, psn);
        this.responses = new ResponseQueue(qp, this);
        this.outOfOrder = qp.shared().reorderStore().newBuffer();
    }

    @Override
    boolean transmit(PacketSink sink) {
        return responses.transmit(sink);
    }

    @Override
    void stop() {
        outOfOrder.close();
        responses.stop();
    }

    @Override
    void onRequest(Packet request, Datagram datagram, int ipId) {
        long position = Psn.positionNear(expected, request.psn());
        if (position < expected) {
            onDuplicate(position, request);
        } else if (position > expected) {
            onOutOfOrder(position, request);
        } else {
            executeWithFollowers(request);
        }
    }

    private void executeWithFollowers(Packet request) {
        for (Packet next = request; next != null; next = outOfOrder.take(expected)) {
            long position = expected;
            if (!execute(next)) {
                return;
            }
            outOfOrder.discard(position, expected);
        }
        if (!outOfOrder.isEmpty()) {
            reportGap(LastNak.SEQUENCE);
        }
    }

    private void onOutOfOrder(long position, Packet request) {
        // After an RNR NAK the requester sends everything again anyway.
        if (lastNak != LastNak.RNR && !qp.shared().strict() && outOfOrder.keep(expected, position, request)) {
            qp.diagnostics.count(Counter.REORDERED_PKTS);
        } else {
            qp.diagnostics.count(Counter.DROP_OUT_OF_SEQUENCE);
        }
        // Each NAK makes the requester send again, so one for each gap is enough.
        if (lastNak == LastNak.NONE) {
            reportGap(LastNak.SEQUENCE);
        }
    }

    private void onDuplicate(long position, Packet request) {
        qp.diagnostics.count(Counter.DUPLICATE_REQUEST);
        if (!carriesData(request.opcode())) {
            if (!responses.replay(position, request)) {
                qp.diagnostics.count(Counter.DROP_STALE_REQUEST);
            }
        } else if (lastNak == LastNak.SEQUENCE && !outOfOrder.isEmpty()) {
            // The requester is resending what we have, so it may have missed the NAK.
            reportGap(LastNak.SEQUENCE_REPEATED);
        } else if (newestDataPosition == NO_POSITION) {
            qp.diagnostics.count(Counter.DROP_STALE_REQUEST);
        } else if (newestIsRdAtomic()
                && position > newestUnansweredDuplicate
                && !qp.shared().strict()) {
            // The fetch's answer acknowledges this too, and Linux fails its QP on an older ACK in the midst of a READ.
            newestUnansweredDuplicate = position;
        } else {
            // Linux would take an ACK with the PSN of a later READ as that READ's whole answer.
            responses.acknowledge(newestDataPosition);
        }
    }

    private boolean newestIsRdAtomic() {
        return newestDataPosition < expected - 1;
    }

    private void reportGap(LastNak nak) {
        lastNak = nak;
        responses.nak(expected, Syndrome.NAK_SEQUENCE);
    }

    /** Returns whether the packet was carried out. */
    private boolean execute(Packet request) {
        try {
            assembler.checkOrder(request.opcode());
            if (!(carriesData(request.opcode()) ? executeData(request) : executeRdAtomic(request))) {
                return false;
            }
            lastNak = LastNak.NONE;
            return true;
        } catch (RequestError refusal) {
            responses.fatalNak(expected, refusal.kind.syndrome);
            fail(request.opcode(), request.psn(), refusal);
            return false;
        }
    }

    private boolean executeData(Packet request) throws RequestError {
        if (!assembler.accept(request)) {
            lastNak = LastNak.RNR;
            responses.nak(expected, Syndrome.rnrNak(qp.attributes().minRnrTimer()));
            return false;
        }
        newestDataPosition = expected++;
        responses.onData(newestDataPosition, request.opcode().endsMessage(), request.ackRequested());
        return true;
    }

    private boolean executeRdAtomic(Packet request) throws RequestError {
        if (!responses.hasRoom()) {
            qp.diagnostics.count(Counter.DROP_RESPONDER_BUSY);
            return false;
        }
        long original = RdAtomicExecutor.execute(qp, request);
        expected = responses.onRdAtomic(expected, request, original);
        return true;
    }

    private static boolean carriesData(Opcode opcode) {
        return opcode.kind() == Opcode.Kind.SEND || opcode.kind() == Opcode.Kind.WRITE;
    }
}
