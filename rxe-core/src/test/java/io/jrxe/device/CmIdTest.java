package io.jrxe.device;

import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_ERROR;
import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_REQUEST;
import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_RESPONSE;
import static io.jrxe.verbs.cm.CmEvent.Type.DISCONNECTED;
import static io.jrxe.verbs.cm.CmEvent.Type.ESTABLISHED;
import static io.jrxe.verbs.cm.CmEvent.Type.REJECTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.config.FaultPlan;
import io.jrxe.sim.Simulation;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Grh;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.DatagramTarget;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The connection manager through its public API, on virtual time. */
class CmIdTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final InetSocketAddress ADDRESS = new InetSocketAddress("10.0.0.2", 7174);
    private static final InetAddress GROUP = InetAddress.ofLiteral("239.1.2.3");

    private final Simulation simulation = new Simulation(1);
    private final Node client = new Node();
    private final Node server = new Node();

    /** A device with one of everything. */
    private final class Node {
        final Device device = simulation.addDevice();
        final CmChannel channel = device.createCmChannel();
        final ProtectionDomain pd = device.allocatePd();
        final CompletionQueue cq = device.createCq(64);
        final MemoryRegion buffer = pd.register(new byte[64], Access.LOCAL_WRITE);

        CmId listen(PortSpace space) {
            CmId id = channel.createId(space);
            id.bind(new InetSocketAddress(ADDRESS.getPort()));
            id.listen(0);
            return id;
        }

        CmId resolve(PortSpace space, InetSocketAddress remote) {
            CmId id = channel.createId(space);
            id.resolve(remote);
            return id;
        }

        QueuePair createQp(CmId id) {
            return id.createQp(pd, new QpSpec(id.portSpace() == PortSpace.TCP ? QpType.RC : QpType.UD, cq));
        }

        End connect(InetSocketAddress remote) {
            CmId id = resolve(PortSpace.TCP, remote);
            var end = new End(id, createQp(id));
            id.connect(new ConnectionParams());
            return end;
        }

        End accept() {
            CmId id = next(CONNECT_REQUEST).id();
            var end = new End(id, createQp(id));
            id.accept(new ConnectionParams());
            return end;
        }

        CmEvent next(CmEvent.Type type) {
            return channel.take(TIMEOUT).expect(type);
        }

        void postReceive(QueuePair qp) {
            qp.postReceive(new ReceiveRequest().add(buffer.slice()));
        }

        String received(int offset) {
            assertThat(cq.take(TIMEOUT).orThrow().operation()).isEqualTo(Operation.RECEIVE);
            return buffer.memory().getString(offset);
        }
    }

    private record End(CmId id, QueuePair qp) {}

    private static SendRequest message(String text) {
        return new SendRequest().addInline((text + "\0").getBytes(StandardCharsets.UTF_8));
    }

    private static SendRequest datagram(String text, Node sender, DatagramTarget target) {
        return message(text)
                .to(sender.pd.createAddressHandle(target.addressVector()), target.qpNumber(), target.qKey());
    }

    @AfterEach
    void close() {
        simulation.close();
    }

    private static void reset(End end) {
        end.qp.modify(new QpAttributes().state(QpState.RESET));
    }

    private void bothDevicesStillConnect() {
        client.connect(ADDRESS);
        server.accept();
        client.next(ESTABLISHED);
    }

    @Test
    void aQpThatIsResetBeforeTheRejectionStaysInReset() {
        End end = client.connect(ADDRESS);
        reset(end);
        client.next(REJECTED);
        assertThat(end.qp.state()).isEqualTo(QpState.RESET);
        server.listen(PortSpace.TCP);
        bothDevicesStillConnect();
    }

    @Test
    void aQpThatIsResetBeforeTheReplyFailsOnlyItsConnection() {
        server.listen(PortSpace.TCP);
        reset(client.connect(ADDRESS));
        server.accept();
        assertThat(client.next(CONNECT_ERROR).explain()).contains("from RESET to RTR");
        server.next(REJECTED);
        bothDevicesStillConnect();
    }

    @Test
    void aQpThatIsResetWhileItsPeerIsSilentStillDisconnects() {
        server.listen(PortSpace.TCP);
        End end = client.connect(ADDRESS);
        server.accept();
        client.next(ESTABLISHED);
        simulation.partition(client.device, server.device);
        end.id.disconnect();
        reset(end);
        assertThat(client.next(DISCONNECTED).timedOut()).isTrue();
    }

    @Test
    void closingTheIdOfAQpInResetDisconnectsThePeerAndFreesTheChannel() {
        server.listen(PortSpace.TCP);
        End end = client.connect(ADDRESS);
        server.accept();
        client.next(ESTABLISHED);
        server.next(ESTABLISHED);
        reset(end);
        end.id.close();
        server.next(DISCONNECTED);
        client.channel.close();
    }

    @Test
    void closingADeviceDisconnectsEveryPeerEvenBeyondOneSendQueue() {
        server.listen(PortSpace.TCP);
        int connections = 300;
        for (int i = 0; i < connections; i++) {
            bothDevicesStillConnect();
            server.next(ESTABLISHED);
        }
        client.device.close();
        for (int i = 0; i < connections; i++) {
            server.next(DISCONNECTED);
        }
    }

    @Test
    void migratingAListenerToItsOwnChannelKeepsTheOrderOfEvents() {
        CmId listener = server.listen(PortSpace.TCP);
        client.connect(ADDRESS).id.close();
        simulation.advance(Duration.ofMillis(1));
        listener.migrate(server.channel);
        server.next(CONNECT_REQUEST);
        server.next(REJECTED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"10.0.0.2", "fd00::2"})
    void bothEndsShowTheSameAddressesAndTheListenersOptions(String host) {
        CmId listener =
                server.listen(PortSpace.TCP).trafficClass(0x28).ackTimeout(11).minRnrTimer(5);
        var address = new InetSocketAddress(host, ADDRESS.getPort());
        End active = client.connect(address);
        CmEvent request = server.next(CONNECT_REQUEST);
        QueuePair qp = server.createQp(request.id());
        request.id().accept(request.params());

        assertThat(request.listener()).isSameAs(listener);
        assertThat(server.next(ESTABLISHED).listener()).isNull();
        assertThat(client.next(ESTABLISHED).params().qpNumber()).isEqualTo(qp.number());
        assertThat(request.id().localAddress())
                .isEqualTo(active.id.remoteAddress())
                .isEqualTo(address);
        assertThat(request.id().remoteAddress()).isEqualTo(active.id.localAddress());
        assertThat(active.id.route().destination()).isEqualTo(Gid.of(address.getAddress()));
        QpAttributes attributes = qp.query();
        assertThat(List.of(
                        attributes.addressVector().trafficClass(), attributes.ackTimeout(), attributes.minRnrTimer()))
                .containsExactly(0x28, 11, 5);
    }

    @Test
    void firstMessageEstablishesTheServerWhenEveryRtuIsLost() {
        simulation.faults(FaultPlan.parse("drop=rtu"));
        server.listen(PortSpace.TCP);
        End active = client.connect(ADDRESS);
        server.postReceive(server.accept().qp);
        client.next(ESTABLISHED);
        assertThat(server.channel.poll(Duration.ofSeconds(5))).isNull();
        active.qp.postSend(message("early"));
        server.next(ESTABLISHED);
        assertThat(server.received(0)).isEqualTo("early");
    }

    @Test
    void applicationMovesItsOwnQpWithTheAttributesThatTheIdGives() {
        server.listen(PortSpace.TCP);
        CmId id = client.resolve(PortSpace.TCP, ADDRESS);
        QueuePair own = client.pd.createQp(new QpSpec(QpType.RC, client.cq));
        own.modify(id.qpAttributes(QpState.INIT));
        id.connect(new ConnectionParams().qpNumber(own.number()));
        server.postReceive(server.accept().qp);
        client.next(CONNECT_RESPONSE);
        own.modify(id.qpAttributes(QpState.RTR));
        own.modify(id.qpAttributes(QpState.RTS));
        id.establish();
        server.next(ESTABLISHED);
        own.postSend(message("mine"));
        assertThat(server.received(0)).isEqualTo("mine");
        id.close();
        assertThat(own.state()).isEqualTo(QpState.RTS);
    }

    @Test
    void serverThatRepliesBeforePostingItsNextReceiveIsCarriedByRnrRetry() {
        server.listen(PortSpace.TCP);
        End active = client.connect(ADDRESS);
        End passive = server.accept();
        client.next(ESTABLISHED);
        client.postReceive(active.qp);
        passive.qp.postSend(message("reply"));
        assertThat(client.received(0)).isEqualTo("reply");
        active.qp.postSend(message("at once"));
        simulation.advance(Duration.ofSeconds(1));
        server.postReceive(passive.qp);
        long posted = server.device.nanoTime();
        assertThat(server.received(0)).isEqualTo("at once");
        assertThat(server.device.nanoTime() - posted).isLessThan(10_000_000);
        assertThat(client.device.counters().get("rcvd_rnr_err")).isPositive();
    }

    @ParameterizedTest
    @CsvSource({"1, false", "6, false", "1, true", "6, true"})
    void aLateReceiveIsInTimeForALimitedRnrRetryCount(int count, boolean movesItsOwnQp) {
        server.listen(PortSpace.TCP);
        End active = client.connect(ADDRESS);
        CmId id = server.next(CONNECT_REQUEST).id();
        QueuePair qp = movesItsOwnQp ? server.pd.createQp(new QpSpec(QpType.RC, server.cq)) : server.createQp(id);
        if (movesItsOwnQp) {
            List.of(QpState.INIT, QpState.RTR, QpState.RTS).forEach(state -> qp.modify(id.qpAttributes(state)));
        }
        id.accept(new ConnectionParams().rnrRetryCount(count).qpNumber(qp.number()));
        client.next(ESTABLISHED);
        active.qp.postSend(message("late").signaled(true));
        simulation.advance(Duration.ofMillis(200));
        server.postReceive(qp);
        assertThat(server.received(0)).isEqualTo("late");
        client.cq.take(TIMEOUT).orThrow();
    }

    @Test
    void aRequestThatHasBeenReadLeavesRoomInTheBacklog() {
        CmId listener = server.channel.createId(PortSpace.TCP);
        listener.bind(ADDRESS);
        listener.listen(1);
        client.connect(ADDRESS);
        CmId first = server.next(CONNECT_REQUEST).id();
        client.connect(ADDRESS);
        assertThat(server.next(CONNECT_REQUEST).id()).isNotEqualTo(first);
        assertThat(server.device.counters().get("drop_cm_backlog")).isZero();
    }

    @Test
    void listenersShareAPortIfEachHasItsOwnAddress() {
        var second = new InetSocketAddress("fd00::2", ADDRESS.getPort());
        CmId onFirst = server.channel.createId(PortSpace.TCP);
        CmId onSecond = server.channel.createId(PortSpace.TCP);
        onFirst.bind(ADDRESS);
        onFirst.listen(0);
        onSecond.bind(second);
        onSecond.listen(0);
        for (InetSocketAddress taken : List.of(ADDRESS, second, new InetSocketAddress(ADDRESS.getPort()))) {
            assertThatThrownBy(() -> server.channel.createId(PortSpace.TCP).bind(taken))
                    .hasMessageContaining("is taken");
        }
        client.connect(second);
        assertThat(server.next(CONNECT_REQUEST).listener()).isEqualTo(onSecond);
        onSecond.close();
        client.connect(ADDRESS);
        assertThat(server.next(CONNECT_REQUEST).listener()).isEqualTo(onFirst);
        onFirst.close();
        server.listen(PortSpace.TCP);
    }

    @Test
    void closingADeviceDisconnectsEveryPeer() {
        server.listen(PortSpace.TCP);
        for (int i = 0; i < 2000; i++) {
            client.connect(ADDRESS);
            server.accept();
            server.next(ESTABLISHED);
        }
        simulation.faults(FaultPlan.parse("drop=dreq"));
        client.device.close();
        assertThat(simulation.counters().get("dropped")).isEqualTo(2000);
    }

    @Test
    void closingAListenerRefusesUnreadRequestsAndSparesTheRest() {
        CmId listener = server.listen(PortSpace.TCP);
        client.connect(ADDRESS);
        CmId seen = server.next(CONNECT_REQUEST).id();
        End unread = client.connect(ADDRESS);
        simulation.advance(Duration.ofMillis(1));
        listener.close();
        CmEvent rejection = client.next(REJECTED);
        assertThat(rejection.id()).isSameAs(unread.id);
        assertThat(rejection.rejectReason()).isEqualTo(8);

        server.createQp(seen);
        seen.accept(new ConnectionParams());
        client.next(ESTABLISHED);
        assertThatThrownBy(server.channel::close).hasMessageContaining("Close them first");
        seen.close();
        client.next(DISCONNECTED);
        assertThat(server.channel.poll()).isNull();
        server.channel.close();
    }

    @Test
    void migratingAListenerTakesItsUnreadRequestsAlong() {
        CmId listener = server.listen(PortSpace.TCP);
        client.connect(ADDRESS).id.close();
        simulation.advance(Duration.ofMillis(1));
        CmChannel other = server.device.createCmChannel();
        listener.migrate(other);
        server.channel.close();
        CmId request = other.take(TIMEOUT).expect(CONNECT_REQUEST).id();
        assertThat(other.take(TIMEOUT).expect(REJECTED).id()).isSameAs(request);
        assertThatThrownBy(() -> listener.migrate(client.channel)).hasMessageContaining("another device");
    }

    @Test
    void sidrLeadsToTheServersUdQp() {
        server.listen(PortSpace.UDP);
        CmId id = client.resolve(PortSpace.UDP, ADDRESS);
        QueuePair qp = client.createQp(id);
        id.connect(new ConnectionParams());
        server.postReceive(server.accept().qp);
        qp.postSend(datagram("found", client, client.next(ESTABLISHED).datagramTarget()));
        assertThat(server.received(Grh.BYTES)).isEqualTo("found");
    }

    @Test
    void groupReachesItsMembersUntilTheyLeaveButNotOneThatOnlySends() {
        CmId sender = client.resolve(PortSpace.UDP, new InetSocketAddress(GROUP, 0));
        QueuePair sending = client.createQp(sender);
        client.postReceive(sending);
        SendRequest toAll = datagram("to all", client, sender.joinMulticast(GROUP, true));
        CmId member = server.channel.createId(PortSpace.UDP);
        member.bind(new InetSocketAddress(ADDRESS.getAddress(), 0));
        member.joinMulticast(GROUP, false);
        QueuePair receiving = server.createQp(member);
        server.postReceive(receiving);
        server.postReceive(receiving);

        sending.postSend(toAll);
        assertThat(server.received(Grh.BYTES)).isEqualTo("to all");
        assertThatThrownBy(() -> member.joinMulticast(GROUP, false)).hasMessageContaining("already joined");
        member.leaveMulticast(GROUP);
        sending.postSend(toAll);
        simulation.advance(Duration.ofSeconds(1));
        assertThat(server.cq.poll()).isNull();
        assertThat(client.cq.poll()).isNull();

        member.joinMulticast(GROUP, false);
        assertThatThrownBy(receiving::close).hasMessageContaining("attached");
        member.close();
        receiving.close();
    }

    @Test
    void callsOutOfOrderNameTheStepThatIsMissingAndChangeNothing() {
        server.listen(PortSpace.TCP);
        CmId id = client.channel.createId(PortSpace.TCP);
        assertThatThrownBy(() -> id.listen(1)).hasMessageContaining("after bind");
        assertThatThrownBy(() -> id.connect(new ConnectionParams())).hasMessageContaining("after resolve");
        assertThatThrownBy(() -> id.accept(new ConnectionParams())).hasMessageContaining("CONNECT_REQUEST");
        assertThatThrownBy(() -> id.resolve(InetSocketAddress.createUnresolved("nowhere.invalid", 1)))
                .hasMessageContaining("nowhere.invalid");
        assertThatThrownBy(() -> id.joinMulticast(GROUP, false)).hasMessageContaining("PortSpace.UDP");
        assertThatThrownBy(() -> id.createQp(client.pd, new QpSpec(QpType.UD, client.cq)))
                .hasMessageContaining("takes RC");
        assertThatThrownBy(() -> id.responseTimeout(Duration.ofSeconds(1), 16)).hasMessageContaining("0 to 15");
        id.resolve(ADDRESS);
        assertThatThrownBy(() -> id.connect(new ConnectionParams())).hasMessageContaining("createQp");
        client.createQp(id);
        assertThatThrownBy(() -> id.connect(new ConnectionParams().privateData(new byte[57])))
                .hasMessageContaining("at most 56");
        assertThatThrownBy(() -> server.listen(PortSpace.TCP)).hasMessageContaining("7174");

        id.connect(new ConnectionParams());
        server.accept();
        client.next(ESTABLISHED);
        id.close();
        id.close();
        assertThatThrownBy(id::disconnect).hasMessageContaining("closed");
    }
}
