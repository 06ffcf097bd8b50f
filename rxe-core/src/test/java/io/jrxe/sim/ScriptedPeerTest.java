package io.jrxe.sim;

import static io.jrxe.sim.TracePacket.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.sim.TracePacket.Field;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ScriptedPeerTest {
    private final Simulation simulation = new Simulation(1);
    private final Node node = Node.on(simulation.addDevice(new DeviceSpec().strict(true)));
    private final ScriptedPeer peer = simulation.addPeer(node.device());

    @BeforeEach
    void connect() {
        peer.connect(node.qp(), attributes -> attributes.sendPsn(5));
    }

    @AfterEach
    void close() {
        simulation.close();
    }

    @Test
    void anUnansweredSendComesAgainAfterTheAckTimeout() {
        postPing();
        peer.expect(send().psn(5).payload("ping").ackRequested(true));
        peer.expectNothing(Duration.ofMillis(67));
        peer.expect(send().psn(5));
        peer.inject(ack().psn(5));

        assertThat(node.take().succeeded()).isTrue();
    }

    @Test
    void injectedRequestsCarryTheirHeaders() {
        RemoteRegion region = node.region().remote();
        node.qp().postReceive(new ReceiveRequest());
        peer.inject(write().psn(0)
                .at(region.at(8))
                .payload("data")
                .with(Field.IMMEDIATE, -2)
                .ackRequested(true));
        peer.expect(ack().psn(0).with(Field.MSN, 1));
        assertThat(node.take().immediate()).isEqualTo(-2);

        peer.inject(read().psn(1).at(region.at(9)).dmaLength(3));
        peer.expect(readResponse().psn(1).payload("ata"));
        peer.inject(
                fetchAndAdd(3).psn(2).at(region), compareAndSwap(3, 9).psn(3).at(region));
        peer.expect(atomicAck(0).psn(2));
        assertThat(peer.expect(atomicAck(3)).get(Field.PSN)).isEqualTo(3);
        peer.inject(flush().psn(4).at(region).dmaLength(8));
        peer.expect(readResponse().psn(4).payload(""));
    }

    @Test
    void aFailedExpectationNamesTheField() {
        Map<TracePacket, String> complaints = Map.of(
                send().ackRequested(false), "ACK_REQUESTED is 1, not 0",
                send().first(), "The opcode is SEND, not SEND_FIRST",
                send().payload("pong"), "The payload differs at byte 1",
                send().dmaLength(4), "DMA_LENGTH is absent");
        complaints.forEach((expected, complaint) -> {
            postPing();
            assertThatThrownBy(() -> peer.expect(expected))
                    .isInstanceOf(AssertionError.class)
                    .hasMessageContaining(complaint);
        });
    }

    @Test
    void silenceAndItsAbsenceAreBothNoticed() {
        assertThatThrownBy(() -> peer.expect(ack())).hasMessageContaining("nothing came");
        postPing();
        assertThatThrownBy(() -> peer.expectNothing(Duration.ofMillis(1))).hasMessageContainingAll("silence", "PSN 5");
    }

    @Test
    void aFieldThatTheOpcodeLacksIsRefused() {
        assertThatThrownBy(() -> peer.inject(send().dmaLength(4)))
                .hasMessageContaining("RC_SEND_ONLY has no DMA_LENGTH");
    }

    @Test
    void bytesWithoutAnIcrcAreDropped() {
        peer.injectBytes(peer.encode(write()), /* seal= */ false);

        assertThat(node.device().counters()).containsEntry("drop_bad_icrc", 1L);
    }

    private void postPing() {
        node.post(new SendRequest().addInline("ping".getBytes(StandardCharsets.UTF_8)));
    }
}
