package io.jrxe.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.observe.Incident;
import io.jrxe.programs.RcSide;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What one failure, or one slow part, may and may not do to the rest of a device. */
class DeviceRuntimeTest {
    private static final Duration MILLISECOND = Duration.ofMillis(1);

    private final RuntimeFixture fixture = new RuntimeFixture();
    private final RcSide a = new RcSide(fixture.open(link -> link.inner.makeCallerDriven()));
    private final RcSide b = new RcSide(fixture.open());
    private final RuntimeFixture.FaultyLink linkOfA = RuntimeFixture.linkOf(a.device);
    private final RuntimeException bug = new ArrayIndexOutOfBoundsException("a bug of ours");

    @BeforeEach
    void connect() {
        RcSide.connect(a, b);
        fixture.advance(MILLISECOND);
    }

    private static void postWrite(RcSide from, RcSide to) {
        from.qp.postSend(new SendRequest()
                .write(to.region.remote())
                .add(from.region, 0, 8)
                .signaled(true));
    }

    private void isStoppedByTheBug(ThrowableAssert.ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("stopped after an internal error")
                .hasCause(bug);
        assertThat(fixture.incidents)
                .filteredOn(incident -> incident.kind() == Incident.Kind.ERROR)
                .singleElement()
                .satisfies(incident -> assertThat(incident.cause().explain()).contains("a bug of ours"));
        a.device.close();
    }

    @Test
    void anInternalErrorOnTheProgressThreadEndsAWaitWithItsCause() {
        linkOfA.failReceiveWith = bug;
        postWrite(a, b);
        isStoppedByTheBug(() -> a.cq.take(Duration.ofSeconds(1)));
    }

    @Test
    void anInternalErrorInAPollStopsTheDeviceInTheSameWay() {
        linkOfA.failReceiveWith = bug;
        isStoppedByTheBug(a.cq::poll);
    }

    @Test
    void anInternalErrorWhileAPostSendsStopsTheDeviceInTheSameWay() {
        linkOfA.failSendWith = bug;
        postWrite(a, b);
        isStoppedByTheBug(a.device::allocatePd);
    }

    @Test
    void aCallbackThatThrowsIsLoggedAndHoldsUpNoOther() {
        var other = a.device.createCq(1);
        var flushed = a.pd.createQp(new QpSpec(QpType.UD, other));
        flushed.modify(new QpAttributes().state(QpState.INIT).qKey(1));
        flushed.postReceive(new ReceiveRequest());
        List<String> ran = new ArrayList<>();
        other.onReady(() -> ran.add("second"));
        a.cq.onReady(() -> {
            flushed.modify(new QpAttributes().state(QpState.ERR));
            throw new AssertionError("first");
        });
        postWrite(a, b);
        fixture.advance(MILLISECOND);

        assertThat(ran).containsExactly("second");
        assertThat(fixture.incidents)
                .anyMatch(incident ->
                        incident.cause().explain().startsWith("A callback threw java.lang.AssertionError: first"));
    }

    @Test
    void callbacksGoOnWhenTheLoggerThrowsToo() {
        fixture.logger = _ -> {
            throw new NoClassDefFoundError("the logging back end");
        };
        var calls = new AtomicInteger();
        a.cq.onReady(() -> {
            calls.incrementAndGet();
            throw new IllegalStateException();
        });
        for (int i = 0; i < 2; i++) {
            postWrite(a, b);
            fixture.advance(MILLISECOND);
        }
        assertThat(calls).hasValue(2);
    }

    @Test
    void aLastMessageThatTheHostRefusesIsCounted() {
        var id = a.device.createCmChannel().createId(PortSpace.TCP);
        id.resolve(new InetSocketAddress("10.0.0.9", 7174));
        id.connect(new ConnectionParams().qpNumber(a.qp.number()));
        linkOfA.hostRefusesSends = true;
        a.device.close();
        assertThat(a.device.counters()).containsEntry("send_err", 1L);
    }

    @Test
    void aFullSocketHoldsUpOnlyItsOwnPort() {
        var a6 = new RcSide(a.device);
        var b6 = new RcSide(b.device);
        a6.connect(b.device.gids().get(1), b6.qp.number(), 18, 7);
        b6.connect(a.device.gids().get(1), a6.qp.number(), 18, 7);
        linkOfA.fullSockets.add(a.device.gids().getFirst());
        for (int i = 0; i < RcSide.DEPTH; i++) {
            a.qp.postSend(new SendRequest()
                    .write(b.region.remote())
                    .add(a.region.slice())
                    .signaled(true));
        }

        postWrite(a6, b6);
        postWrite(b6, a6);
        assertThat(a6.cq.take(MILLISECOND).succeeded()).isTrue();
        assertThat(b6.cq.take(MILLISECOND).succeeded()).as("its ACK left too").isTrue();
        assertThat(a.cq.poll()).isNull();

        linkOfA.fullSockets.clear();
        linkOfA.wake();
        assertThat(a.cq.take(MILLISECOND).succeeded()).isTrue();
    }

    @Test
    void aUdQpSendsEachDatagramThroughThePortOfItsAddressHandle() {
        QueuePair sender = readyUdQp(a);
        QueuePair receiver = readyUdQp(b);
        List<SendRequest> requests = new ArrayList<>();
        for (int gidIndex : new int[] {0, 1, 0}) {
            receiver.postReceive(new ReceiveRequest().add(b.region, 0, 64));
            var ah = a.pd.createAddressHandle(new AddressVector(b.device.gids().get(gidIndex)));
            requests.add(new SendRequest().to(ah, receiver.number(), 1).add(a.region, 0, 4));
        }
        linkOfA.fullSockets.add(a.device.gids().get(1));
        sender.postSend(requests);
        fixture.advance(MILLISECOND);
        assertThat(b.device.counters()).containsEntry("rdma_recvs", 2L);

        linkOfA.fullSockets.clear();
        linkOfA.wake();
        fixture.advance(MILLISECOND);
        assertThat(b.device.counters()).containsEntry("rdma_recvs", 3L);
    }

    private static QueuePair readyUdQp(RcSide side) {
        QueuePair qp = side.pd.createQp(new QpSpec(QpType.UD, side.cq));
        qp.modify(new QpAttributes().state(QpState.INIT).qKey(1));
        qp.modify(new QpAttributes().state(QpState.RTR));
        qp.modify(new QpAttributes().state(QpState.RTS).sendPsn(0));
        return qp;
    }
}
