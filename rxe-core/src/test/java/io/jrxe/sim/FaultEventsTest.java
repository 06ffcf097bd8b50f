package io.jrxe.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.config.FaultPlan;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.DeviceEvent;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.VerbsException;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FaultEventsTest {
    private static final Duration SECOND = Duration.ofSeconds(1);

    @AutoClose
    private final Simulation simulation = new Simulation(1);

    private final Node a = Node.on(simulation.addDevice());
    private final Node b = Node.on(simulation.addDevice());

    @BeforeEach
    void connect() {
        a.connect(simulation, b);
    }

    private void plan(Node node, String text) {
        simulation.faults(node.device(), FaultPlan.parse(text));
    }

    private static DeviceEvent.Type nextDeviceEvent(Node node) {
        return node.device().deviceEvents().take(SECOND).type();
    }

    @Test
    void aShortOutageOfTheReceiversPortOnlyDelaysAWrite() {
        plan(b, "port=down,port=up:at=100ms");

        assertThat(a.write(b, 8).status()).isEqualTo(CompletionStatus.SUCCESS);
        assertThat(simulation.elapsed()).isGreaterThan(Duration.ofMillis(100));
        assertThat(b.device().counters().get("drop_port_down")).isPositive();
        assertThat(nextDeviceEvent(b)).isEqualTo(DeviceEvent.Type.PORT_ERR);
        assertThat(nextDeviceEvent(b)).isEqualTo(DeviceEvent.Type.PORT_ACTIVE);
        assertThat(a.device().deviceEvents().poll()).isNull();
    }

    @Test
    void aPortThatIsDownSendsNothingUntilThePlanEnds() {
        plan(a, "port=down");
        assertThat(a.write(b, 8).status()).isEqualTo(CompletionStatus.RETRY_EXC_ERR);
        assertThat(b.device().counters().get("rcvd_pkts")).isZero();
        assertThat(nextDeviceEvent(a)).isEqualTo(DeviceEvent.Type.PORT_ERR);

        plan(a, "loss=1%,port=down");
        assertThat(a.device().deviceEvents().poll()).isNull();
        plan(a, "none");
        assertThat(nextDeviceEvent(a)).isEqualTo(DeviceEvent.Type.PORT_ACTIVE);
    }

    @Test
    void aNewPlanDropsTheEventsThatWereStillToCome() {
        plan(a, "fail=device:at=1s");
        plan(a, "none");
        simulation.advance(SECOND.multipliedBy(2));

        assertThat(a.qp().state()).isEqualTo(QpState.RTS);
    }

    @Test
    void onlyTheNamedQpFailsAndAtItsTime() {
        Node other = Node.on(a.device());
        other.connect(simulation, Node.on(b.device()));
        a.qp().postReceive(new ReceiveRequest().id(7).add(a.region(), 0, 8));
        plan(a, "fail=qp:qp=" + a.qp().number() + ":at=5ms");

        AsyncEvent event = a.device().asyncEvents().take(SECOND);
        assertThat(simulation.elapsed()).isEqualTo(Duration.ofMillis(5));
        assertThat(event.type()).isEqualTo(AsyncEvent.Type.QP_FATAL);
        assertThat(event.source()).isSameAs(a.qp());
        assertThat(event.explain()).contains("fault plan");
        assertThat(a.take().status()).isEqualTo(CompletionStatus.WR_FLUSH_ERR);
        assertThat(other.qp().state()).isEqualTo(QpState.RTS);
    }

    @Test
    void aFailedDeviceFlushesItsQpsCreatesNothingAndCloses() {
        plan(a, "fail=device");

        assertThat(nextDeviceEvent(a)).isEqualTo(DeviceEvent.Type.DEVICE_FATAL);
        assertThat(a.write(b, 8).status()).isEqualTo(CompletionStatus.WR_FLUSH_ERR);
        assertThatThrownBy(a.device()::allocatePd)
                .isInstanceOf(VerbsException.class)
                .hasMessageContainingAll("has failed", "fail=device", "open another");
        a.qp().close();
    }
}
