package io.jrxe.transport;

import static io.jrxe.sim.TracePacket.*;
import static io.jrxe.verbs.CompletionStatus.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.device.RxeDevice;
import io.jrxe.sim.ScriptedPeer;
import io.jrxe.sim.TracePacket.Field;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.DeviceLimits;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WorkCompletion;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Completion queues, shared receive queues, and closing things. */
class QueuesTest {
    private final QpEnd end = QpEnd.rc(false);
    private final ScriptedPeer peer = end.simulation.addPeer(end.device);

    private QueuePair connected(QpSpec spec) {
        QueuePair qp = end.pd.createQp(spec);
        peer.connect(qp, QpEnd.usual(_ -> {}));
        return qp;
    }

    private QueuePair receiving(CompletionQueue cq, int receives) {
        QueuePair qp = connected(new QpSpec(QpType.RC, cq));
        IntStream.range(0, receives).forEach(id -> qp.postReceive(new ReceiveRequest().id(id)));
        return qp;
    }

    @Test
    void armingIsOneShotAndCanAskForSolicitedOnly() {
        var channel = end.device.createCompletionChannel();
        var other = end.device.createCq(8, channel);
        var cq = end.device.createCq(8, channel);
        QueuePair qp = receiving(cq, 5);
        other.requestNotification(false);
        cq.requestNotification(true);
        peer.inject(send().psn(0));
        assertThat(channel.poll()).isNull();
        peer.inject(send().psn(1).with(Field.SOLICITED, 1), send().psn(2).with(Field.SOLICITED, 1));
        assertThat(channel.poll()).isSameAs(cq);
        assertThat(channel.poll()).isNull();
        cq.requestNotification(false);
        cq.requestNotification(true);
        peer.inject(send().psn(3));
        assertThat(channel.poll()).isSameAs(cq);
        cq.requestNotification(true);
        qp.modify(new QpAttributes().state(QpState.ERR));
        assertThat(channel.poll()).as("an error counts as solicited").isSameAs(cq);
        assertThatThrownBy(channel::close).hasMessageContaining("2 objects report to it");
    }

    @Test
    void whatACallbackThrowsFailsTheSimulationsCallAndTheDeviceGoesOn() {
        receiving(end.cq, 2);
        end.cq.onReady(() -> {
            throw new UnsupportedOperationException("from the callback");
        });
        assertThatThrownBy(() -> peer.inject(send().psn(0))).hasMessage("from the callback");
        end.cq.onReady(null);
        peer.inject(send().psn(1));
        end.completes(CompletionStatus.SUCCESS, CompletionStatus.SUCCESS);
    }

    @Test
    void aCallbackMayPollButNotWait() {
        receiving(end.cq, 2);
        List<Object> seen = new ArrayList<>();
        peer.inject(send().psn(0));
        end.cq.onReady(() -> {
            seen.add(end.cq.poll().id());
            assertThatThrownBy(() -> end.cq.take(Duration.ofSeconds(1))).hasMessageContaining("must not wait");
        });
        peer.inject(send().psn(1));
        assertThat(seen).containsExactly(0L, 1L);
    }

    @Test
    void anOverflowFailsTheQpAndWithholdsTheAck() {
        var cq = end.device.createCq(1);
        QueuePair qp = receiving(cq, 3);
        peer.inject(send().psn(0), send().psn(1).ackRequested(true));
        peer.expectNothing(Duration.ofMillis(1));
        assertThat(end.raised(AsyncEvent.Type.CQ_ERR, AsyncEvent.Type.QP_FATAL))
                .extracting(AsyncEvent::source)
                .containsExactly(cq, qp);
        assertThat(qp.state()).isEqualTo(QpState.ERR);
        assertThat(end.counter("cq_overflows")).isEqualTo(2);
        assertThat(cq.poll().id()).isZero();
    }

    @Test
    void anOverflowWhileSendingFailsTheQpAndAResetClearsIt() {
        var cq = end.device.createCq(1);
        QueuePair qp = connected(new QpSpec(QpType.UC, cq).signalAll(true));
        qp.postSend(List.of(new SendRequest(), new SendRequest()));
        assertThat(qp.state()).isEqualTo(QpState.ERR);
        assertThat(cq.poll().succeeded()).isTrue();

        qp.modify(new QpAttributes().state(QpState.RESET));
        peer.connect(qp);
        qp.postSend(new SendRequest());
        assertThat(qp.state()).isEqualTo(QpState.RTS);
    }

    @Test
    void aResizeKeepsWhatWaitsAndAPollTakesWhatFits() {
        var cq = end.device.createCq(2);
        receiving(cq, 4);
        peer.inject(send().psn(0), send().psn(1));
        assertThatThrownBy(() -> cq.resize(1)).hasMessageContaining("holds 2 completions");
        cq.resize(4);
        peer.inject(send().psn(2), send().psn(3));
        var batch = cq.newBatch(2);
        assertThat(cq.poll(batch, 1)).isEqualTo(1);
        assertThat(cq.poll(batch)).isEqualTo(2);
        assertThat(batch).extracting(WorkCompletion::id).containsExactly(1L, 2L);
        assertThat(cq.poll(batch, Duration.ofHours(1))).isEqualTo(1);
        assertThatThrownBy(() -> cq.take(Duration.ofHours(1))).hasMessageContaining("No completion came");
    }

    @Test
    void anSrqServesSeveralQpsWarnsOnceAndOutlivesTheirErrors() {
        var srq = end.pd.createSrq(3, 1);
        IntStream.range(0, 3).forEach(id -> srq.postReceive(new ReceiveRequest().id(id)));
        assertThat(srq.postReceive(new ReceiveRequest())).isFalse();
        assertThatThrownBy(() -> srq.resize(2)).hasMessageContaining("holds 3 receives");
        srq.resize(4);
        srq.postReceive(new ReceiveRequest().id(3));
        srq.armLimit(3);
        var spec = new QpSpec(QpType.RC, end.cq).srq(srq);
        QueuePair first = connected(spec);
        assertThatThrownBy(() -> first.postReceive(new ReceiveRequest())).hasMessageContaining("Post it there");
        peer.inject(send().psn(0));
        end.raised();
        first.modify(new QpAttributes().state(QpState.ERR));
        first.modify(new QpAttributes().state(QpState.RESET));
        QueuePair second = connected(spec);
        peer.inject(send().psn(0), send().psn(1));

        end.raised(AsyncEvent.Type.QP_LAST_WQE_REACHED, AsyncEvent.Type.SRQ_LIMIT_REACHED);
        assertThat(srq.limit()).isZero();
        assertThat(end.completes(SUCCESS, SUCCESS, SUCCESS))
                .extracting(WorkCompletion::qpNumber)
                .containsExactly(first.number(), second.number(), second.number());
        assertThatThrownBy(srq::close).hasMessageContainingAll(first.toString(), second.toString());
    }

    @Test
    void aParentInUseNamesItsUsersAndAClosedObjectSaysSo() {
        assertThatThrownBy(end.pd::close)
                .isInstanceOfSatisfying(
                        VerbsException.class, e -> assertThat(e.reason()).isEqualTo(VerbsException.Reason.BUSY))
                .hasMessageContaining(end.qp + ", " + end.region);
        end.qp.close();
        end.qp.close();
        end.cq.close();
        assertThatThrownBy(() -> end.postSend(1)).hasMessageContaining(end.qp + ": it is closed");
        assertThatThrownBy(() -> end.pd.createQp(new QpSpec(QpType.RC, end.cq)))
                .hasMessageContaining(end.cq + ": it is closed");
        assertThatThrownBy(() -> end.pd.createQp(
                        new QpSpec(QpType.RC, end.simulation.addDevice().createCq(1))))
                .hasMessageContaining("another device");
        end.device.close();
        end.pd.close();
        assertThat(((RxeDevice) end.device).liveObjects()).isZero();
        assertThatThrownBy(end.device::allocatePd).hasMessageContaining("is closed");
    }

    @Test
    void everyLimitIsReachableAndOneMoreIsRefused() {
        DeviceLimits limits = end.device.limits();
        Supplier<QpSpec> largest = () -> new QpSpec(QpType.RC, end.cq)
                .sendDepth(limits.maxQueueDepth())
                .receiveDepth(limits.maxQueueDepth())
                .maxSendEntries(limits.maxEntries())
                .maxReceiveEntries(limits.maxEntries())
                .maxInlineBytes(limits.maxInlineBytes());
        end.pd.createQp(largest.get());
        end.device.createCq(limits.maxCqCapacity());
        for (QpSpec spec : List.of(
                largest.get().sendDepth(limits.maxQueueDepth() + 1),
                largest.get().receiveDepth(limits.maxQueueDepth() + 1),
                largest.get().maxSendEntries(33),
                largest.get().maxReceiveEntries(33),
                largest.get().maxInlineBytes(limits.maxInlineBytes() + 1))) {
            assertThatThrownBy(() -> end.pd.createQp(spec)).hasMessageContaining("must be from 0 to");
        }
        assertThatThrownBy(() -> end.device.createCq(limits.maxCqCapacity() + 1))
                .hasMessageContaining("must be from 1 to");
    }
}
