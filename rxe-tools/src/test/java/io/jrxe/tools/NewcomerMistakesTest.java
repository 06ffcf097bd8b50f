package io.jrxe.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.Rxe;
import io.jrxe.config.FaultPlan;
import io.jrxe.config.Settings;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.endpoint.Endpoint;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The mistakes that every newcomer to RDMA makes, made on real sockets. One message has to name each. */
class NewcomerMistakesTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final int BYTES = 8192;

    private final LogLines log = new LogLines();
    private final ManualPeer client = new ManualPeer();
    private final ManualPeer server = new ManualPeer();

    /** One end of a connection that is set up by hand, which leaves room for every mistake. */
    private static final class ManualPeer {
        final Device device = Rxe.open();
        final Gid gid = device.gids().getFirst();
        final ProtectionDomain pd = device.allocatePd();
        final CompletionQueue cq = device.createCq(8);
        final QueuePair qp = pd.createQp(new QpSpec(QpType.RC, cq).signalAll(true));
        final MemoryRegion memory =
                pd.register(new byte[BYTES], Access.LOCAL_WRITE, Access.REMOTE_WRITE, Access.REMOTE_READ);
        int rnrRetries = 2;

        void connect(ManualPeer peer) {
            connect(peer.gid, peer.qp.number(), Mtu.MTU_1024);
        }

        void connect(Gid peerGid, int peerQp, Mtu mtu) {
            qp.modify(new QpAttributes().state(QpState.INIT).access(Set.of(Access.REMOTE_WRITE, Access.REMOTE_READ)));
            qp.modify(new QpAttributes()
                    .state(QpState.RTR)
                    .addressVector(new AddressVector(peerGid))
                    .destinationQp(peerQp)
                    .pathMtu(mtu)
                    .receivePsn(0)
                    .responderResources(1)
                    .minRnrTimer(12));
            qp.modify(new QpAttributes()
                    .state(QpState.RTS)
                    .sendPsn(0)
                    .ackTimeout(14)
                    .retryCount(7)
                    .rnrRetryCount(rnrRetries)
                    .initiatorDepth(1));
        }

        WorkCompletion perform(SendRequest request) {
            qp.postSend(request.add(memory.slice()));
            return cq.take(TIMEOUT);
        }

        WorkCompletion writeTo(ManualPeer peer) {
            return perform(new SendRequest().write(peer.memory.remote()));
        }
    }

    @AfterEach
    void closeDevices() {
        client.device.close();
        server.device.close();
        log.close();
    }

    @Test
    void aWrongRkey() throws InterruptedException {
        connect();
        int wrong = server.memory.remoteKey() + 1;

        assertNames(
                client.perform(new SendRequest().write(server.memory.address(), wrong)),
                CompletionStatus.REM_ACCESS_ERR,
                "rkey",
                Integer.toHexString(wrong));
        assertThat(log.from(server.device)).contains("rkey 0x%x is wrong".formatted(wrong));
    }

    @Test
    void noReceivePostedWhileRetriesAreUnlimited() throws InterruptedException {
        client.rnrRetries = 7;
        connect();
        client.qp.postSend(new SendRequest());

        assertThat(log.from(client.device)).contains("no receive posted", "waits for ever");
    }

    @Test
    void noReceivePosted() {
        connect();

        assertNames(client.perform(new SendRequest()), CompletionStatus.RNR_RETRY_EXC_ERR, "no receive");
    }

    @ParameterizedTest
    @CsvSource({"512, WRITE", "4096, WRITE", "512, READ", "4096, READ"})
    void mtusThatDiffer(int clientMtu, Operation operation) {
        client.connect(server.gid, server.qp.number(), Mtu.ofBytes(clientMtu));
        server.connect(client);

        WorkCompletion failure = operation == Operation.WRITE
                ? client.writeTo(server)
                : client.perform(new SendRequest().read(server.memory.remote()));

        assertNames(
                failure,
                operation == Operation.WRITE ? CompletionStatus.REM_INV_REQ_ERR : CompletionStatus.BAD_RESP_ERR,
                "MTU",
                Integer.toString(clientMtu));
    }

    @Test
    void aWrongGid() {
        Gid nobody = freeGid();
        client.connect(nobody, server.qp.number(), Mtu.MTU_1024);
        server.connect(client);

        assertNames(
                client.writeTo(server),
                CompletionStatus.RETRY_EXC_ERR,
                "the destination GID is wrong",
                nobody.toString());
    }

    @Test
    void aWrongGidOnTheSideThatOnlyAnswers() throws InterruptedException {
        client.connect(server);
        server.connect(freeGid(), client.qp.number(), Mtu.MTU_1024);
        client.qp.postSend(new SendRequest());

        assertThat(log.from(server.device)).contains("dropped one from " + client.gid, "Check the GIDs");
    }

    @Test
    void aWrongDestinationQpNumber() throws InterruptedException {
        int wrong = server.qp.number() ^ 0x80_0000;
        client.connect(server.gid, wrong, Mtu.MTU_1024);
        server.connect(client);

        assertNames(client.writeTo(server), CompletionStatus.RETRY_EXC_ERR, "QPN", Integer.toHexString(wrong));
        assertThat(log.from(server.device)).contains("QP 0x%06x, which this device never had".formatted(wrong));
    }

    @Test
    void aFirewallThatDrops4791() throws IOException {
        Gid hidden = freeGid();
        // To a sender, a socket that nobody reads is the same as a rule that drops.
        try (var _ = new DatagramSocket(4791, hidden.address())) {
            client.connect(hidden, server.qp.number(), Mtu.MTU_1024);

            assertNames(client.writeTo(server), CompletionStatus.RETRY_EXC_ERR, "firewall", "4791");
        }
    }

    @Test
    void aPeerThatDied() {
        connect();
        client.writeTo(server).orThrow();
        server.device.close();

        assertNames(client.writeTo(server), CompletionStatus.RETRY_EXC_ERR, "died");
    }

    @Test
    void aPeerThatDiedWhileRpingWasOnlyWaiting() throws IOException {
        var anyPort = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0);
        // A peer whose disconnect requests never leave is as good as dead.
        try (Device dying = Rxe.open(Settings.builder()
                        .log()
                        .faults(FaultPlan.parse("drop=DREQ"))
                        .build());
                var listener = Endpoint.listen(dying, anyPort);
                var rping = Invocation.fork(
                        Map.of(),
                        "rping",
                        "-c",
                        "-d",
                        "-p",
                        "" + listener.localAddress().getPort())) {
            try (var _ = listener.accept(TIMEOUT)) {
                rping.awaitOutput("SEND completion");
            }

            assertThat(rping.status()).isEqualTo(255);
            assertThat(rping.err()).contains("status 12", "died").hasLineCount(1);
        }
    }

    @Test
    void aSecondProcessOnTheSameAddress() throws IOException {
        try (var second = Invocation.fork(Map.of("JRXE_ADDRESS", server.gid.toString()), "ibv_devices")) {
            assertThat(second.status()).isEqualTo(255);
            assertThat(second.err())
                    .contains(server.gid.toString(), "4791", "already owned")
                    .hasLineCount(1);
        }
    }

    private void connect() {
        client.connect(server);
        server.connect(client);
    }

    private static Gid freeGid() {
        try (Device device = Rxe.open()) {
            return device.gids().getFirst();
        }
    }

    private static void assertNames(WorkCompletion failure, CompletionStatus status, String... words) {
        assertThat(failure.status()).as(failure.explain()).isEqualTo(status);
        assertThat(failure.explain()).contains(words);
    }
}
