package io.jrxe.abi.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.Call;
import io.jrxe.abi.c.Ibv;
import io.jrxe.abi.c.WouldBlockException;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.QueuePair;
import java.lang.foreign.Arena;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Async events are forwarded on whichever thread drives the device, so one can arrive at any point of a destroy call.
 * These tests take the steps of both threads in a fixed order.
 */
class AsyncEventsTest {
    private record Event(Type type, AutoCloseable source, String explain) implements AsyncEvent {}

    private record Target(IbvObject object, AsyncEvent event) {}

    private final Arena arena = Arena.ofConfined();
    private final IbvContext context = IbvContext.open(ProcessDevice.get());
    private final long eventOut = arena.allocate(Ibv.AsyncEvent.BYTES).address();

    /** No C code runs here, so the structs' function pointers can be null. */
    @BeforeAll
    static void provideWrapperTable() {
        Call.setWrapperTable(Arena.global()
                .allocate((long) Call.values().length * Long.BYTES)
                .address());
    }

    @AfterEach
    void closeContext() {
        context.close();
        arena.close();
    }

    @AfterAll
    static void closeDevice() {
        ProcessDevice.close();
    }

    @ParameterizedTest
    @EnumSource
    void anEventThatIsInFlightWhileItsObjectIsDestroyedIsNotDelivered(AsyncEvent.Type type) {
        Target target = createTarget(type);

        // The forwarding thread has looked the object up, and queues the event only after the destroy call.
        target.object.destroy();
        context.report(target.object, target.event);

        assertNoEventIsQueued();
    }

    @ParameterizedTest
    @EnumSource
    void noEventIsDeliveredWhileDestroyWaitsForAnAcknowledgement(AsyncEvent.Type type) {
        Target target = createTarget(type);
        IbvObject.onAsyncEvent(target.event);
        context.takeEvent(eventOut);
        assertThat(Ibv.AsyncEvent.ELEMENT.get(eventOut)).isEqualTo(target.object.address());
        assertThatThrownBy(target.object::destroy).isInstanceOf(WouldBlockException.class);

        IbvObject.onAsyncEvent(target.event);

        assertNoEventIsQueued();
        IbvContext.acknowledgeEvent(eventOut);
        target.object.destroy();
    }

    private void assertNoEventIsQueued() {
        assertThatThrownBy(() -> context.takeEvent(eventOut)).isInstanceOf(WouldBlockException.class);
    }

    /** Creates an object of the kind that has events of this type. */
    private Target createTarget(AsyncEvent.Type type) {
        IbvPd pd = IbvPd.allocate(context);
        IbvCq cq = IbvCq.create(context, 1, 0, 0, 0);
        return switch (type) {
            case CQ_ERR -> new Target(cq, new Event(type, cq.queue, ""));
            case SRQ_LIMIT_REACHED -> {
                long init = arena.allocate(Ibv.SrqInitAttr.BYTES).address();
                Ibv.SrqAttr.MAX_WR.set(Ibv.SrqInitAttr.ATTR.in(init), 1);
                Ibv.SrqAttr.MAX_SGE.set(Ibv.SrqInitAttr.ATTR.in(init), 1);
                IbvSrq srq = IbvSrq.create(pd, init);
                yield new Target(srq, new Event(type, srq.queue, ""));
            }
            case QP_FATAL, QP_REQ_ERR, QP_ACCESS_ERR, COMM_EST, SQ_DRAINED, QP_LAST_WQE_REACHED -> {
                long struct = arena.allocate(Ibv.QpInitAttr.BYTES).address();
                Ibv.QpInitAttr.QP_TYPE.set(struct, C.IBV_QPT_RC);
                Ibv.QpInitAttr.SEND_CQ.set(struct, cq.address());
                Ibv.QpInitAttr.RECV_CQ.set(struct, cq.address());
                IbvQpInitAttr init = IbvQpInitAttr.read(pd, struct);
                QueuePair qp = init.domain().createQp(init.spec());
                yield new Target(IbvQp.of(init, qp), new Event(type, qp, ""));
            }
        };
    }
}
