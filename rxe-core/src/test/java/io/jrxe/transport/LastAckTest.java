package io.jrxe.transport;

import static io.jrxe.sim.TracePacket.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.device.RxeDevice;
import io.jrxe.sim.ScriptedPeer;
import io.jrxe.sim.virtual.VirtualLink;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A message that the application has been given is acknowledged, however busy the device is when its QP ends. */
class LastAckTest {
    enum Ending {
        CLOSE_QP,
        RESET_QP,
        ERROR_THEN_CLOSE_QP,
        CLOSE_DEVICE
    }

    private final QpEnd end = QpEnd.rc(false);
    private final ScriptedPeer peer = end.script();

    /** Fills the port with the datagrams of many QPs, all of which are scheduled ahead of the QP under test. */
    private void saturate() {
        var nobody = end.pd.createAddressHandle(new AddressVector(Gid.of(InetAddress.ofLiteral("10.9.9.9"))));
        for (int i = 0; i < 20; i++) {
            QueuePair qp = end.pd.createQp(new QpSpec(QpType.UD, end.cq).sendDepth(100));
            qp.modify(new QpAttributes().state(QpState.INIT).qKey(1));
            qp.modify(new QpAttributes().state(QpState.RTR));
            qp.modify(new QpAttributes().state(QpState.RTS).sendPsn(0));
            qp.postSend(Collections.nCopies(100, new SendRequest().to(nobody, 17, 1)));
        }
    }

    @Test
    void aPollInABusyLoopReturnsAMessageOnlyAfterItsAckHasLeft() {
        ((VirtualLink) ((RxeDevice) end.device).link()).makeCallerDriven();
        for (int psn = 0; psn < 3; psn++) {
            end.postReceive(8);
            IntStream.range(0, 100).forEach(_ -> end.completes());
            peer.inject(send().psn(psn).ackRequested(true));
            while (end.cq.poll() == null) {
                Thread.onSpinWait();
            }
            assertThat(end.counter("sent_pkts")).isEqualTo(psn + 1);
        }
    }

    @Test
    void anAckReplacesTheReadResponseOrNakThatWouldHaveImpliedIt() {
        end.postReceive(8);
        saturate();
        peer.inject(
                send().psn(0).ackRequested(true), read().psn(1).at(end.at(0)).dmaLength(8), send().psn(5));
        end.cq.take(Duration.ofMillis(1)).orThrow();
        end.qp.close();
        peer.expect(ack().psn(0));
    }

    @ParameterizedTest
    @EnumSource
    void aDeliveredMessageIsAcknowledged(Ending ending) {
        end.postReceive(8);
        saturate();
        peer.inject(send().psn(0).ackRequested(true));
        assertThat(end.cq.take(Duration.ofMillis(1)).orThrow().operation()).isEqualTo(Operation.RECEIVE);
        assertThat(end.qp.counters()).as("the ACK still waits").containsEntry("sent_pkts", 0L);

        switch (ending) {
            case CLOSE_QP -> end.qp.close();
            case RESET_QP -> end.moveTo(QpState.RESET);
            case ERROR_THEN_CLOSE_QP -> {
                end.moveTo(QpState.ERR);
                end.qp.close();
            }
            case CLOSE_DEVICE -> end.device.close();
        }
        peer.expect(ack().psn(0));
        peer.expectNothing(Duration.ofMillis(1));
    }
}
