package io.jrxe.workload;

import io.jrxe.sim.DeviceSpec;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Operation;
import io.jrxe.workload.CmConnector.Connection;
import io.jrxe.workload.MessageStream.Shape;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A device crashes under its peers' requests, and restarts on its address. The old requests must fail on time, and new
 * connections must carry exactly their own data while the old ones still resend.
 */
final class CrashScenario {
    private static final InetAddress ADDRESS = InetAddress.ofLiteral("10.1.0.1");
    private static final int TIMEOUTS_OF_ALL_RETRIES = 8;
    private static final int MAX_PEERS = 4;
    private static final int MAX_QPS_PER_PEER = 2;

    /** An ACK may be on its way at the crash, and a completion is not seen during a handshake. */
    private static final long SLACK_NANOS = 100_000;

    private final Harness harness;
    private final SeededRandom random;
    private final int ackTimeout;
    private final CmConnector connector;

    private record OldConnection(StreamHost peer, int crashedQpNumber, MessageStream stream) {}

    CrashScenario(Harness harness) {
        this.harness = harness;
        random = harness.random;
        ackTimeout = random.pick(8, 10, 14, 16);
        connector = new CmConnector(harness, ackTimeout);
    }

    void run() {
        StreamHost crashing = newHost(new DeviceSpec().address(ADDRESS));
        List<OldConnection> old = connectPeers(crashing);
        // After 20 ms the peers have looked up the crashing device's socket, and will notice when it is gone.
        runFor(random.pick(0, 30_000_000));
        old.forEach(each -> each.stream.release(each.stream.shape.messages() - 1));
        runFor(random.between(0, random.pick(10_000, 40_000, 1_000_000)));
        crashing.crash();
        long crashedAt = harness.now();
        old.forEach(each -> each.stream.release(1));

        runFor(random.between(0, random.pick(0, 1_000_000, 100_000_000, 2_000_000_000)));
        if (!old.stream().allMatch(each -> each.stream.isFinished())) {
            harness.count("crash.restart_during_retries");
        }
        StreamHost successor = newHost(new DeviceSpec().address(ADDRESS));
        List<MessageStream> fresh = reconnect(successor, old);
        harness.runUntil(
                () -> fresh.stream().allMatch(MessageStream::isFinished)
                        && old.stream().allMatch(each -> each.stream.isFinished()),
                Duration.ofSeconds(10));
        // The peers look at the successor's socket once a second, and must leave the new connections alone.
        runFor(2_000_000_000);
        old.forEach(each -> checkFailedOnTime(each.stream, crashedAt));
        fresh.forEach(MessageStream::checkDelivered);
    }

    private StreamHost newHost(DeviceSpec spec) {
        return new StreamHost(harness, spec.strict(random.oneIn(3)), 2 * MAX_PEERS * MAX_QPS_PER_PEER);
    }

    private List<OldConnection> connectPeers(StreamHost crashing) {
        List<OldConnection> old = new ArrayList<>();
        for (int i = random.between(1, MAX_PEERS); i > 0; i--) {
            StreamHost peer = newHost(new DeviceSpec());
            for (int qp = random.between(1, MAX_QPS_PER_PEER); qp > 0; qp--) {
                Connection connection = connect(crashing, peer);
                MessageStream stream = newStream(connection, peer, crashing);
                old.add(new OldConnection(peer, connection.on(crashing).qp().number(), stream));
            }
        }
        return old;
    }

    /** A reused QP number may go to the peer that knew it, or to another. */
    private List<MessageStream> reconnect(StreamHost successor, List<OldConnection> old) {
        boolean reusesNumbers = random.oneIn(2);
        List<MessageStream> fresh = new ArrayList<>();
        for (OldConnection each : random.shuffled(old)) {
            StreamHost peer = random.oneIn(4) ? random.pick(old).peer : each.peer;
            if (reusesNumbers) {
                successor.numberNextQp(each.crashedQpNumber);
            }
            Connection connection = connect(successor, peer);
            int number = connection.on(successor).qp().number();
            if (old.stream().anyMatch(earlier -> earlier.crashedQpNumber == number)) {
                harness.count("crash.reused_qp_number");
            }
            MessageStream stream =
                    random.oneIn(4) ? newStream(connection, successor, peer) : newStream(connection, peer, successor);
            stream.release(stream.shape.messages());
            fresh.add(stream);
        }
        return fresh;
    }

    private Connection connect(StreamHost host, StreamHost peer) {
        return random.oneIn(2) ? connector.connect(host, peer) : connector.connect(peer, host);
    }

    private MessageStream newStream(Connection connection, StreamHost requester, StreamHost responder) {
        Operation operation = random.pick(List.of(Operation.SEND, Operation.SEND, Operation.WRITE, Operation.READ));
        Shape shape = new Shape(
                operation, random.between(2, 6), random.between(1, random.pick(100, 10_000)), random.pick(1, 6));
        MessageStream stream = new MessageStream(harness, connection.on(requester), connection.on(responder), shape);
        stream.postReceives(shape.messages());
        return stream;
    }

    private void runFor(long nanos) {
        harness.schedule(nanos, () -> {});
        harness.runUntil(() -> !harness.hasScheduledActions(), Duration.ZERO);
    }

    private void checkFailedOnTime(MessageStream stream, long crashedAt) {
        CompletionStatus status = stream.failure();
        Check.that(
                stream.isFinished() && status == CompletionStatus.RETRY_EXC_ERR,
                "%s did not fail as it should when its peer crashed. Its error is %s.",
                stream,
                status);
        harness.count("crash.failed_connection");
        long boundNanos = TIMEOUTS_OF_ALL_RETRIES * (4096L << ackTimeout) + SLACK_NANOS;
        Check.that(
                stream.lastCompletionAt() - crashedAt <= boundNanos,
                "%s failed %d us after its peer had crashed, and the bound is %d us.",
                stream,
                (stream.lastCompletionAt() - crashedAt) / 1000,
                boundNanos / 1000);
    }
}
