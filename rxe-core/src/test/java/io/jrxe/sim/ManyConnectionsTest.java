package io.jrxe.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.FaultPlan;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManyConnectionsTest {
    private static final int CONNECTIONS = 2000;
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    @ParameterizedTest
    @ValueSource(strings = {"none", "drop=drep"})
    void closingADeviceEndsThemAllAtAPeerWithTheUsualBuffer(String peersFaults) {
        try (var simulation = new Simulation(1)) {
            Device peer = simulation.addDevice(new DeviceSpec().receiveBuffer(212_992));
            Device closing = simulation.addDevice();
            var address = new InetSocketAddress(peer.gids().getFirst().address(), 7471);
            CmChannel served = peer.createCmChannel();
            CmId listener = served.createId(PortSpace.TCP);
            listener.bind(address);
            listener.listen(0);
            CmChannel calling = closing.createCmChannel();
            for (int i = 0; i < CONNECTIONS; i++) {
                CmId id = calling.createId(PortSpace.TCP);
                id.resolve(address);
                id.createQp(closing.allocatePd(), new QpSpec(QpType.RC, closing.createCq(1)));
                id.connect(new ConnectionParams());
                CmId request = served.take(TIMEOUT).id();
                request.createQp(peer.allocatePd(), new QpSpec(QpType.RC, peer.createCq(1)));
                request.accept(new ConnectionParams());
                served.take(TIMEOUT).expect(CmEvent.Type.ESTABLISHED);
            }
            simulation.faults(peer, FaultPlan.parse(peersFaults));

            closing.close();
            simulation.advanceUntilIdle(TIMEOUT);

            assertThat(Stream.generate(served::poll).takeWhile(Objects::nonNull))
                    .filteredOn(event -> event.type() == CmEvent.Type.DISCONNECTED)
                    .hasSize(CONNECTIONS);
        }
    }
}
