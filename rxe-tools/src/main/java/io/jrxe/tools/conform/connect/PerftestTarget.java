package io.jrxe.tools.conform.connect;

import io.jrxe.tools.cli.ToolException;
import io.jrxe.tools.conform.session.Connection;
import io.jrxe.tools.conform.session.NoContact;
import io.jrxe.tools.conform.session.Target;
import io.jrxe.tools.conform.session.Timing;
import io.jrxe.tools.conform.session.Untestable;
import io.jrxe.tools.perftest.PerftestHandshake;
import io.jrxe.tools.perftest.QpRecord;
import io.jrxe.tools.twin.QpAddress;
import io.jrxe.tools.twin.TcpChannel;
import io.jrxe.verbs.Gid;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The QPs of a perftest program: its server's for the responder's scenarios, or its client's for the requester's. */
public final class PerftestTarget implements Target {
    /** How many READs a client may have outstanding. rxe rounds that up to a power of two. */
    private static final int READ_DEPTH = 4;

    private static final int OWN_KEY = 0x100;
    private static final long OWN_ADDRESS = 0x10_0000;

    private final Reach reach;
    private final PerftestProgram program;
    private final InetSocketAddress address;
    private final int qps;

    /** Null if the device runs the server. */
    private final @Nullable ServerSocketChannel listener;

    private final Connection.Retries retries;
    private final Queue<Connection> unused = new ArrayDeque<>();
    private @Nullable TcpChannel channel;
    private int nextQp = Reach.FIRST_QP;

    private PerftestTarget(
            Reach reach,
            PerftestProgram program,
            InetSocketAddress address,
            int qps,
            @Nullable ServerSocketChannel listener,
            Connection.Retries retries) {
        this.reach = reach;
        this.program = program;
        this.address = address;
        this.qps = qps;
        this.listener = listener;
        this.retries = retries;
    }

    /** {@code qps} is the server's -q. */
    public static PerftestTarget ofServer(
            Reach reach, PerftestProgram program, InetSocketAddress server, int qps, Connection.Retries retries) {
        return new PerftestTarget(reach, program, server, qps, null, retries);
    }

    /** Listens for clients from now on. */
    public static PerftestTarget ofClient(
            Reach reach, PerftestProgram program, InetSocketAddress local, Connection.Retries retries)
            throws IOException {
        return new PerftestTarget(reach, program, local, 1, TcpChannel.listen(local, "--port"), retries);
    }

    @Override
    public Connection connect(String scenario) throws IOException, InterruptedException {
        if (unused.isEmpty()) {
            boolean isFirst = nextQp == Reach.FIRST_QP;
            closeChannel();
            reach.prepare(scenario);
            TcpChannel opened = open(isFirst);
            channel = opened;
            handshake(opened);
        }
        return unused.remove();
    }

    private TcpChannel open(boolean isFirst) throws IOException, InterruptedException {
        Duration limit = reach.startLimit(isFirst);
        String failure;
        if (listener != null) {
            TcpChannel client = TcpChannel.accept(listener, limit);
            if (client != null) {
                return client;
            }
            failure = "No client has connected to TCP port %d in %s. Start %s with our address."
                    .formatted(address.getPort(), Timing.format(limit.toNanos()), program.name());
        } else {
            try {
                return TcpChannel.connect(address, limit);
            } catch (ToolException e) {
                failure = String.valueOf(e.getMessage());
            }
        }
        if (isFirst || reach.reset().exists()) {
            throw new NoContact(failure);
        }
        throw new Untestable(
                "They need a new QP, and %s has ended. Run it in a loop%s, or give --reset a command that starts it."
                        .formatted(
                                program.name(),
                                listener == null && program.hasPassiveServer()
                                        ? ", give it -q 32 and us --qps 32"
                                        : ""));
    }

    private void handshake(TcpChannel peer) throws InterruptedException {
        Gid gid = reach.link().gidToward(reach.device(), peer.peer()).gid();
        List<QpRecord> own = IntStream.range(nextQp, nextQp + qps)
                .mapToObj(qp -> new QpRecord(
                        new QpAddress(qp, Connection.PSN_BEFORE_WRAP, gid), READ_DEPTH, OWN_KEY, OWN_ADDRESS))
                .toList();
        nextQp += qps;
        PerftestHandshake.Result result = PerftestHandshake.run(
                program.name(), listener == null, peer, reach.link().mtu(), own, reach.startLimit(true));
        Gid theirs = result.peer().getFirst().qp().gid();
        if (theirs.isIpv4() != gid.isIpv4() || theirs.address().isAnyLocalAddress()) {
            throw new NoContact(
                    "%s has announced the GID %s, which %s cannot reach. Choose its GID with -x; 'ibv_devinfo -v' there lists them."
                            .formatted(program.name(), theirs, gid));
        }
        reach.gidToward(theirs.address());
        for (int i = 0; i < qps; i++) {
            QpRecord record = result.peer().get(i);
            unused.add(new Connection(
                    own.get(i).qp(),
                    record.qp(),
                    result.mtu(),
                    listener == null ? program.server(record) : null,
                    listener == null ? null : program.client(record, retries, READ_DEPTH)));
        }
    }

    @Override
    public Renewal renewal() {
        return reach.reset().exists() || !unused.isEmpty() ? Renewal.AFTER_A_FAILURE : Renewal.NEVER;
    }

    /** A program that has finished goes on to its next barrier. One that has failed only closes the channel. */
    @Override
    public boolean hasFinished() {
        return channel != null && !(listener == null && program.hasPassiveServer()) && channel.hasUnreadItem();
    }

    @Override
    public boolean endsOnlyOnError() {
        return listener != null || !program.hasPassiveServer();
    }

    private void closeChannel() {
        if (channel != null) {
            channel.close();
            channel = null;
        }
    }

    @Override
    public void close() throws IOException {
        closeChannel();
        if (listener != null) {
            listener.close();
        }
    }
}
