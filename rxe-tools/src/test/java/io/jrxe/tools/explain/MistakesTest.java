package io.jrxe.tools.explain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.config.FaultPlan;
import io.jrxe.sim.DeviceSpec;
import io.jrxe.sim.Simulation;
import io.jrxe.tools.capture.ReadOptions;
import io.jrxe.tools.explain.analysis.Analysis;
import io.jrxe.tools.explain.analysis.ConnectionReport;
import io.jrxe.tools.explain.analysis.Explanation;
import io.jrxe.tools.explain.analysis.Finding;
import io.jrxe.tools.explain.analysis.RequestType;
import io.jrxe.tools.explain.analysis.TextFormat;
import io.jrxe.tools.explain.analysis.Verdict;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.Listener;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Makes each of a newcomer's mistakes on simulated devices, and asks for the verdict on their capture. */
@ParameterizedClass(name = "strict {0}")
@ValueSource(booleans = {true, false})
class MistakesTest {
    private static final InetSocketAddress SERVICE = new InetSocketAddress("10.0.0.2", 7174);
    private static final AddressVector UNUSED_ADDRESS = new AddressVector(Gid.of(InetAddress.ofLiteral("10.0.0.9")));
    private static final Duration TIMEOUT = Duration.ofSeconds(100);

    @Parameter
    boolean strict;

    private Simulation simulation;
    private Path capture;
    private SimulatedHost client;
    private SimulatedHost server;

    private final class SimulatedHost {
        final Device device = simulation.addDevice(new DeviceSpec().strict(strict));
        final ProtectionDomain pd = device.allocatePd();
        final CompletionQueue cq = device.createCq(256);
        final MemoryRegion memory =
                pd.register(new byte[1 << 17], Access.LOCAL_WRITE, Access.REMOTE_READ, Access.REMOTE_WRITE);
        QueuePair qp = newQp();

        QueuePair newQp() {
            return pd.createQp(new QpSpec(QpType.RC, cq).signalAll(true));
        }

        void connectTo(SimulatedHost peer, UnaryOperator<QpAttributes> mistake) {
            qp.modify(new QpAttributes().state(QpState.INIT).access(Set.of(Access.REMOTE_READ, Access.REMOTE_WRITE)));
            qp.modify(mistake.apply(new QpAttributes()
                    .state(QpState.RTR)
                    .addressVector(new AddressVector(peer.device.gids().getFirst()))
                    .pathMtu(Mtu.MTU_1024)
                    .destinationQp(peer.qp.number())
                    .receivePsn(peer.firstPsn())
                    .responderResources(4)
                    .minRnrTimer(12)));
            qp.modify(new QpAttributes()
                    .state(QpState.RTS)
                    .sendPsn(firstPsn())
                    .ackTimeout(14)
                    .retryCount(7)
                    .rnrRetryCount(6)
                    .initiatorDepth(4));
        }

        int firstPsn() {
            return this == client ? 0xFF_FFFE : 0x40_0000;
        }

        void receive(int bytes) {
            qp.postReceive(new ReceiveRequest().add(memory.slice(0, bytes)));
        }

        void post(SendRequest request, int bytes) {
            qp.postSend(request.add(memory.slice(0, bytes)));
        }

        void send(int bytes) {
            post(new SendRequest().send(), bytes);
        }

        CompletionStatus status() {
            return cq.take(TIMEOUT).status();
        }
    }

    @BeforeEach
    void start(@TempDir Path folder) {
        simulation = new Simulation(7);
        capture = folder.resolve("mistake.pcap");
        simulation.capture(capture);
        client = new SimulatedHost();
        server = new SimulatedHost();
    }

    @AfterEach
    void stop() {
        simulation.close();
    }

    @Test
    void aWrongRkeyIsQuoted() throws IOException {
        connect(it -> it);
        client.post(new SendRequest().write(server.memory.address(), 0xBAD), 64);

        assertThat(client.status()).isEqualTo(CompletionStatus.REM_ACCESS_ERR);
        assertVerdict(Finding.ACCESS_DENIED, "wrong rkey", "10.0.0.2 refused the WRITE of 64 bytes", "rkey 0xbad");
    }

    @Test
    void anRkeyThatWorkedBeforePointsToTheRange() throws IOException {
        connect(it -> it);
        client.post(new SendRequest().read(server.memory.remote()), 64);
        client.post(new SendRequest().read(server.memory.remote().at(server.memory.length() - 8)), 64);

        assertVerdict(Finding.ACCESS_DENIED, "wrong range or rights", "refused the READ of 64 bytes");
    }

    @Test
    void noReceivePosted() throws IOException {
        connect(it -> it);
        client.send(3000);

        assertThat(client.status()).isEqualTo(CompletionStatus.RNR_RETRY_EXC_ERR);
        assertThat(assertVerdict(Finding.NO_RECEIVE, "no receive posted on 10.0.0.2")
                        .evidence())
                .contains("7 RNR NAKs");
    }

    @Test
    void aReceivePostedLateIsOnlyAWarning() throws IOException {
        connect(it -> it);
        client.send(3000);
        simulation.advance(Duration.ofMillis(2));
        server.receive(3000);

        assertThat(client.status()).isEqualTo(CompletionStatus.SUCCESS);
        assertVerdict(Finding.RECEIVER_SLOW, "10.0.0.2 ran out of receives");
    }

    @Test
    void aReceiveTooShortIsNotBlamedOnTheMtu() throws IOException {
        connect(it -> it);
        server.receive(2000);
        client.send(3000);

        assertThat(assertVerdict(Finding.INVALID_REQUEST, "refused the SEND").remedy())
                .contains("hold the whole message");
    }

    @ParameterizedTest
    @EnumSource(names = {"MTU_512", "MTU_2048", "MTU_4096"})
    void mtusThatDiffer(Mtu mtu) throws IOException {
        connect(it -> it.pathMtu(mtu));
        server.receive(4096);
        client.send(4096);

        assertVerdict(
                Finding.MTU_MISMATCH,
                "MTUs probably differ",
                "10.0.0.2 refused a packet of " + TextFormat.bytes(mtu.bytes()));
    }

    @Test
    void mtusThatDifferAreBothQuotedWhenBothSidesSend() throws IOException {
        connect(it -> it.pathMtu(Mtu.MTU_2048));
        sendBothWays(5000);

        assertVerdict(Finding.MTU_MISMATCH, "MTUs differ: 10.0.0.1 uses 2048 and 10.0.0.2 uses 1024");
    }

    @ParameterizedTest
    @EnumSource(names = {"MTU_512", "MTU_4096"})
    void mtusThatDifferShowInAReadToo(Mtu mtu) throws IOException {
        connect(it -> it.pathMtu(mtu));
        client.post(new SendRequest().read(server.memory.remote()), 8192);
        client.post(new SendRequest().read(server.memory.remote()), 8192);

        assertThat(client.status()).isNotEqualTo(CompletionStatus.SUCCESS);
        assertVerdict(Finding.MTU_MISMATCH, "10.0.0.1 uses " + mtu.bytes(), "10.0.0.2 uses 1024");
    }

    @Test
    void aWrongGidIsNamedOnBothItsConnections() throws IOException {
        connect(it -> it.addressVector(UNUSED_ADDRESS));
        sendBothWays(64);

        assertVerdict(Finding.WRONG_GID, "wrong GID: 10.0.0.1 sends to 10.0.0.9");
    }

    @Test
    void aWrongDestinationQpnIsQuoted() throws IOException {
        connect(it -> it.destinationQp(0x99));
        sendBothWays(64);

        assertVerdict(Finding.WRONG_QPN, "wrong destination QPN: 10.0.0.2 ignores packets for QP 0x000099");
    }

    @Test
    void aWrongDestinationQpnShowsInTheAcksOfASideThatOnlyReceives() throws IOException {
        connect(it -> it.destinationQp(0x99));
        client.receive(64);
        server.send(64);

        assertVerdict(Finding.WRONG_QPN, "10.0.0.2 ignores packets for QP 0x000099");
    }

    @Test
    void aWrongDestinationQpnStandsOutBesideAConnectionThatWorks() throws IOException {
        connect(it -> it);
        sendBothWays(64);
        client.qp = client.newQp();
        server.qp = server.newQp();
        connect(it -> it.destinationQp(0x99));
        client.send(64);

        Explanation explanation = explain();
        assertThat(explanation.findings()).containsOnlyKeys(Finding.CLEAN, Finding.WRONG_QPN);
        assertThat(explanation.verdict().headline()).contains("QP 0x000099");
    }

    @Test
    void whenThePeerNeverSendsTheVerdictListsWhatLooksAlike() throws IOException {
        connect(it -> it.destinationQp(0x99));
        client.send(64);

        assertThat(client.status()).isEqualTo(CompletionStatus.RETRY_EXC_ERR);
        assertVerdict(
                Finding.NO_ANSWER,
                "no answer from 10.0.0.2 QP 0x000099: a firewall, a wrong destination QPN or a wrong GID");
    }

    @ParameterizedTest
    @ValueSource(ints = {0x3F_FF00, 0x3F_0000, 0x10_0000})
    void aWrongStartingPsn(int expected) throws IOException {
        connect(it -> it.receivePsn(expected));
        client.receive(64);
        server.send(64);

        assertVerdict(Finding.WRONG_PSN, "wrong starting PSN: 10.0.0.2 began at 4194304");
    }

    @Test
    void aFirewallBetweenTwoSenders() throws IOException {
        connect(it -> it);
        simulation.partition(client.device, server.device);
        sendBothWays(64);

        assertVerdict(Finding.BLOCKED, "firewall", "4791");
    }

    @Test
    void aFirewallInFrontOfAListener() throws IOException {
        Endpoint.listen(server.device, SERVICE);
        simulation.partition(client.device, server.device);

        assertThatThrownBy(() -> Endpoint.connect(client.device, SERVICE, Duration.ofSeconds(10)))
                .isInstanceOf(VerbsException.class);
        assertVerdict(Finding.NO_ANSWER, "no answer from 10.0.0.2: a firewall drops UDP 4791");
    }

    @Test
    void aPeerThatDied() throws IOException {
        Listener listener = Endpoint.listen(server.device, SERVICE);
        Endpoint connection = Endpoint.beginConnect(client.device, SERVICE);
        listener.accept(TIMEOUT);
        connection.awaitConnected(TIMEOUT).send(new byte[64]).await(TIMEOUT);
        simulation.faults(server.device, FaultPlan.parse("loss=100%"));
        server.device.close();
        simulation.faults(client.device, FaultPlan.none());
        connection.send(new byte[64]);

        assertVerdict(Finding.PEER_GONE, "peer died", "10.0.0.2 stopped answering");
    }

    @Test
    void aPeerThatRestarted() throws IOException {
        Listener listener = Endpoint.listen(server.device, SERVICE);
        Endpoint connection = Endpoint.beginConnect(client.device, SERVICE);
        listener.accept(TIMEOUT);
        connection.awaitConnected(TIMEOUT).send(new byte[64]).await(TIMEOUT);
        simulation.crash(server.device);
        Listener successor = Endpoint.listen(simulation.restart(server.device), SERVICE);
        connection.send(new byte[64]);
        simulation.advance(TIMEOUT);
        Endpoint.beginConnect(client.device, SERVICE);
        successor.accept(TIMEOUT);

        Explanation explanation = explain();
        assertThat(explanation.verdict().headline()).startsWith("peer restarted: 10.0.0.2");
        assertThat(explanation.notes())
                .singleElement()
                .asString()
                .contains("own capture, which cannot judge the IP ID");
    }

    @Test
    void aRejectionQuotesItsPrivateData() throws IOException {
        Listener listener = Endpoint.listen(server.device, SERVICE);
        Endpoint.beginConnect(client.device, SERVICE);
        listener.nextRequest(TIMEOUT).reject("too busy".getBytes(StandardCharsets.US_ASCII));

        assertVerdict(
                Finding.REJECTED, "rejected by 10.0.0.2: its application refused, with private data \"too busy\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"loss=3%", "loss=2%,burst=4", "loss=1%,reorder=3%,duplicate=1%,corrupt=1%"})
    void recoveryFromFaultsIsNoFailureAndCountsEachByteOnce(String faults) throws IOException {
        connect(it -> it);
        simulation.faults(FaultPlan.parse(faults));
        for (int i = 0; i < 10; i++) {
            client.post(new SendRequest().write(server.memory.remote()), 100_000);
            client.post(new SendRequest().read(server.memory.remote()), 100_000);
            assertThat(List.of(client.status(), client.status())).containsOnly(CompletionStatus.SUCCESS);
        }

        ConnectionReport report = explain().connections().stream()
                .filter(each -> each.transport() == ConnectionReport.Transport.RC)
                .findFirst()
                .orElseThrow();
        assertThat(report.verdict().headline()).startsWith("recovered from packet loss");
        assertThat(report.sides().getFirst().operations().get(RequestType.WRITE))
                .isEqualTo(new RequestType.Volume(10, 1_000_000));
        assertThat(report.sides().getFirst().operations().get(RequestType.READ).bytes())
                .isEqualTo(1_000_000);
    }

    /** The client makes the mistake. */
    private void connect(UnaryOperator<QpAttributes> mistake) {
        client.connectTo(server, mistake);
        server.connectTo(client, it -> it);
    }

    private void sendBothWays(int bytes) {
        List.of(client, server).forEach(host -> host.receive(bytes));
        List.of(client, server).forEach(host -> host.send(bytes));
    }

    private Explanation explain() throws IOException {
        simulation.advance(TIMEOUT);
        simulation.close();
        try (InputStream in = Files.newInputStream(capture)) {
            return Analysis.explain(in, ReadOptions.DEFAULT);
        }
    }

    /** Every connection in the capture must have this finding. */
    private Verdict assertVerdict(Finding finding, String... inHeadline) throws IOException {
        Explanation explanation = explain();
        assertThat(explanation.verdict().headline()).contains(inHeadline);
        assertThat(explanation.findings()).containsOnlyKeys(finding);
        return explanation.verdict();
    }
}
