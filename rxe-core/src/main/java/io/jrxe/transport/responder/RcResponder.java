package io.jrxe.transport.responder;

import io.jrxe.memory.MemoryFault;
import io.jrxe.memory.QpMemory;
import io.jrxe.memory.StorageSync;
import io.jrxe.observe.Counter;
import io.jrxe.observe.Drop;
import io.jrxe.port.Port;
import io.jrxe.queue.ReceiveQueue;
import io.jrxe.transport.context.CqeWriter;
import io.jrxe.transport.context.QpContext;
import io.jrxe.transport.context.QpDiagnostics;
import io.jrxe.transport.recovery.RecoveryMode;
import io.jrxe.transport.recovery.ReorderStore;
import io.jrxe.verbs.endpoint.Listener;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketSink;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;
import org.jspecify.annotations.Nullable;

/** The RC responder (rxe: rxe_resp.c). It executes each request once and in order, whatever the network does. */
public final class RcResponder extends Responder {
    /** The NAK that has been sent for the expected PSN. */
    private enum LastNak {
        NONE,
        SEQUENCE,
        SEQUENCE_REPEATED,
        RNR
    }

    private static final long NO_POSITION = -1;
    private static final int COPIES_OF_WRONG_FIRST_PSN = 3;

    private final RecoveryMode mode;
    private final CqeWriter completions;
    private final RdAtomicExecutor rdAtomics;

    private final StorageSync.Runner syncRunner;
    private final ResponseQueue responses;
    private final ReorderStore.QpBuffer outOfOrder;
    private LastNak lastNak = LastNak.NONE;
    private long newestDataPosition = NO_POSITION;
    private long newestUnansweredDuplicate = NO_POSITION;

    /** The position after the furthest request that arrived during a sync. */
    private long heldUntil;

    /** The lowest request that was dropped before any had been executed, and how often. */
    private long earlyPosition;

    private int earlyCopies;
    private boolean stopped;

    public RcResponder(
            QpContext context,
            QpMemory memory,
            ReceiveQueue receives,
            CqeWriter completions,
            QpDiagnostics diagnostics,
            Listener listener,
            RecoveryMode mode,
            ReorderStore reorderStore,
            StorageSync.Runner syncRunner) {
        super(context, memory, receives, completions, diagnostics, listener);
        this.mode = mode;
        this.syncRunner = syncRunner;
        this.completions = completions;
        this.rdAtomics = new RdAtomicExecutor(context, memory);
        this.responses = new ResponseQueue(context, memory, diagnostics);
        this.outOfOrder = reorderStore.newBuffer();
    }

    @Override
    public boolean transmit(PacketSink sink) {
        ResponseQueue.Failure failure = responses.transmit(sink);
        if (failure != null) {
            fail(failure.request(), failure.psn(), RequestError.access(failure.fault()));
        }
        return responses.hasPacketDue();
    }

    @Override
    public void transmitAck(PacketSink sink) {
        responses.transmitAck(sink);
    }

    /**
     * Keeps the pending ACK unless a CQ has overflowed: a message whose completion was lost must not be acknowledged.
     */
    @Override
    public void stop() {
        stopped = true;
        outOfOrder.close();
        responses.stop(/* keepAck= */ completions.overflow() == null);
    }

    public int msn() {
        return responses.msn();
    }

    /** Called after {@link #stop} when the QP is reset or closed, so that a delivered message is still acknowledged. */
    public void detachAck(Port port) {
        responses.detachAck(port);
    }

    /** Sorts a request into duplicate, expected or out of order (rxe: check_psn in rxe_resp.c). */
    @Override
    public boolean onRequest(Packet request, Datagram datagram, int ipId) {
        long position = Psn.positionNear(expected, request.psn());
        long before = expected;
        if (position < expected) {
            onDuplicate(position, request);
        } else if (responses.isUnsynced()) {
            holdDuringSync(position, request);
        } else if (position > expected) {
            onOutOfOrder(position, request);
        } else {
            executeWithStored(request);
        }
        scheduleResponses();
        return expected != before;
    }

    /** A later request may rely on the flushed data, as a commit record does, so it must not be executed yet. */
    private void holdDuringSync(long position, Packet request) {
        heldUntil = Math.max(heldUntil, position + 1);
        if (!outOfOrder.keep(expected, position, request)) {
            diagnostics.dropRequest(Drop.FLUSH_RUNNING, request, 0);
        }
    }

    private void onSyncDone(@Nullable MemoryFault fault) {
        responses.onSyncDone(fault);
        if (!stopped && fault == null) {
            executeWithStored(outOfOrder.take(expected));
        }
        scheduleResponses();
    }

    private void scheduleResponses() {
        if (responses.hasPacketDue()) {
            listener.onResponseDue();
        }
    }

    /** Executes the expected request, and then the stored ones that follow it without a gap. */
    private void executeWithStored(@Nullable Packet request) {
        for (Packet next = request; next != null; next = outOfOrder.take(expected)) {
            long position = expected;
            if (!execute(next)) {
                return;
            }
            outOfOrder.discard(position, expected);
            if (responses.isUnsynced()) {
                return;
            }
        }
        if (!outOfOrder.isEmpty() || expected < heldUntil) {
            heldUntil = 0;
            nakSequenceError(LastNak.SEQUENCE);
        }
    }

    private void onOutOfOrder(long position, Packet request) {
        // After an RNR NAK the requester sends everything again anyway.
        if (lastNak != LastNak.RNR && mode.keepsOutOfOrderPackets() && outOfOrder.keep(expected, position, request)) {
            diagnostics.count(Counter.REORDERED_PKTS);
        } else {
            diagnostics.dropRequest(
                    suggestsWrongFirstPsn(position) ? Drop.AFTER_FIRST_PSN : Drop.AFTER_GAP, request, expectedPsn());
        }
        // Each NAK makes the requester retransmit, so one for each gap is enough (rxe: sent_psn_nak).
        if (lastNak == LastNak.NONE) {
            nakSequenceError(LastNak.SEQUENCE);
        }
    }

    /** The loss of a connection's first packets leaves a small gap, which the first resend fills as a rule. */
    private boolean suggestsWrongFirstPsn(long position) {
        if (hasExecuted()) {
            return false;
        }
        if (earlyCopies == 0 || position < earlyPosition) {
            earlyPosition = position;
            earlyCopies = 0;
        }
        earlyCopies += position == earlyPosition ? 1 : 0;
        return earlyCopies >= COPIES_OF_WRONG_FIRST_PSN || position - expected > RecoveryMode.REORDER_PSNS;
    }

    private boolean hasExecuted() {
        return expected != context.attributes().receivePsn();
    }

    private void dropStale(Packet request) {
        diagnostics.dropRequest(hasExecuted() ? Drop.STALE_REQUEST : Drop.BEFORE_FIRST_PSN, request, expectedPsn());
    }

    /** rxe: duplicate_request. */
    private void onDuplicate(long position, Packet request) {
        diagnostics.count(Counter.DUPLICATE_REQUEST);
        if (!isSendOrWrite(request.opcode())) {
            if (!responses.replay(position, request)) {
                dropStale(request);
            }
        } else if (lastNak == LastNak.SEQUENCE && !outOfOrder.isEmpty()) {
            // The requester is resending what we have, so it may have missed the NAK.
            nakSequenceError(LastNak.SEQUENCE_REPEATED);
        } else if (newestDataPosition == NO_POSITION) {
            dropStale(request);
        } else if (newestIsRdAtomic() && position > newestUnansweredDuplicate && !mode.acknowledgesEveryDuplicate()) {
            // The newer request's response acknowledges this too, and rxe fails its QP on an old ACK within a READ.
            newestUnansweredDuplicate = position;
        } else {
            // rxe would take an ACK with the PSN of a later READ as that READ's whole response.
            responses.acknowledge(newestDataPosition);
        }
    }

    private boolean newestIsRdAtomic() {
        return newestDataPosition < expected - 1;
    }

    private void nakSequenceError(LastNak nak) {
        lastNak = nak;
        responses.nak(expected, Syndrome.NAK_SEQUENCE);
    }

    /** Returns whether the packet was executed. */
    private boolean execute(Packet request) {
        try {
            assembler.checkOrder(request.opcode());
            if (!(isSendOrWrite(request.opcode()) ? executeSendOrWrite(request) : executeRdAtomic(request))) {
                return false;
            }
            lastNak = LastNak.NONE;
            return true;
        } catch (RequestError error) {
            // rxe: do_class_ac_error
            responses.fatalNak(expected, error.kind.syndrome);
            scheduleResponses();
            fail(request.opcode(), request.psn(), error);
            return false;
        }
    }

    private boolean executeSendOrWrite(Packet request) throws RequestError {
        lackedReceive = !assembler.accept(request);
        if (lackedReceive) {
            // rxe: check_resource
            lastNak = LastNak.RNR;
            responses.nak(expected, Syndrome.rnrNak(context.attributes().minRnrTimer()));
            return false;
        }
        newestDataPosition = expected++;
        responses.onData(newestDataPosition, request.opcode().endsMessage(), request.ackRequested());
        return true;
    }

    private boolean executeRdAtomic(Packet request) throws RequestError {
        if (!responses.hasRoom()) {
            diagnostics.dropRequest(Drop.RESPONDER_BUSY, request, ResponseQueue.MAX_RESOURCES);
            return false;
        }
        if (request.opcode() != Opcode.RC_FLUSH) {
            expected = responses.onRdAtomic(expected, request, rdAtomics.execute(request));
            return true;
        }
        StorageSync sync = rdAtomics.flush(request);
        expected = responses.onRdAtomic(expected, request, 0);
        if (sync != null) {
            responses.awaitSync();
            syncRunner.start(sync, this::onSyncDone);
        }
        return true;
    }

    private static boolean isSendOrWrite(Opcode opcode) {
        return opcode.kind() == Opcode.Kind.SEND || opcode.kind() == Opcode.Kind.WRITE;
    }
}
