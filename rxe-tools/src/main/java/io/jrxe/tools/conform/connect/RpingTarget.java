package io.jrxe.tools.conform.connect;

import io.jrxe.sim.TracePacket;
import io.jrxe.tools.cli.DeviceTool;
import io.jrxe.tools.conform.session.Connection;
import io.jrxe.tools.conform.session.NoContact;
import io.jrxe.tools.conform.session.RequestLog;
import io.jrxe.tools.conform.session.Target;
import io.jrxe.tools.conform.session.Untestable;
import io.jrxe.tools.twin.QpAddress;
import io.jrxe.tools.twin.SideChannel;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.Opcode.Kind;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The QP of an rping server, reached through the connection manager. It tells no key, so as a responder it gets empty
 * WRITEs. As a requester it sends a READ, a SEND, a WRITE and a SEND for each ping.
 */
public final class RpingTarget implements Target {
    private static final int MESSAGE_BYTES = 16;
    private static final int OWN_KEY = 0x100;

    /** The CM's own retries take longer than a user wants to wait for a wrong address. */
    private static final Duration RESPONSE_TIMEOUT = Duration.ofSeconds(1);

    private static final int RESPONSE_RETRIES = 7;

    private final Reach reach;
    private final InetSocketAddress server;
    private final int size;
    private final Connection.Retries retries;
    private @Nullable CmChannel events;
    private @Nullable CmId id;
    private int nextQp = Reach.FIRST_QP;

    /** {@code size} must not be above the server's -S. */
    public RpingTarget(Reach reach, InetSocketAddress server, int size, Connection.Retries retries) {
        this.reach = reach;
        this.server = server;
        this.size = size;
        this.retries = retries;
    }

    @Override
    public Connection connect(String scenario) throws IOException, InterruptedException {
        boolean isFirst = nextQp == Reach.FIRST_QP;
        close();
        reach.prepare(scenario);
        reach.gidToward(server.getAddress());
        long start = System.nanoTime();
        while (true) {
            CmEvent event = request(nextQp++);
            if (event.type() == CmEvent.Type.CONNECT_RESPONSE) {
                return establish(event.id(), nextQp - 1);
            }
            close();
            if (System.nanoTime() - start > reach.startLimit(isFirst).toNanos()) {
                if (isFirst || reach.reset().exists()) {
                    throw new NoContact("Cannot connect to rping. " + event.explain());
                }
                throw new Untestable(
                        "They need a new QP, and rping has ended. Start it with -P, or give --reset a command that starts it.");
            }
            Thread.sleep(SideChannel.CONNECT_RETRY_INTERVAL);
        }
    }

    private CmEvent request(int qp) {
        CmChannel channel = reach.device().createCmChannel();
        events = channel;
        CmId created = channel.createId(PortSpace.TCP);
        id = created;
        Duration timeout =
                Collections.min(List.of(reach.tester().timing().scaled(RESPONSE_TIMEOUT), Duration.ofHours(1)));
        created.ackTimeout(retries.ackTimeout())
                .responseTimeout(timeout, RESPONSE_RETRIES)
                .resolve(server);
        created.connect(new ConnectionParams()
                .qpNumber(qp)
                .responderResources(1)
                .initiatorDepth(1)
                .retryCount(retries.retryCount())
                .rnrRetryCount(retries.rnrRetryCount()));
        return channel.take(DeviceTool.FOREVER);
    }

    private Connection establish(CmId connected, int qp) {
        QpAttributes rtr = connected.qpAttributes(QpState.RTR);
        int ownPsn = connected.qpAttributes(QpState.RTS).sendPsn();
        AddressVector route = Objects.requireNonNull(rtr.addressVector());
        connected.establish();
        // The buffer ends where our memory reads as zero, since the server writes back a string.
        byte[] advert = ByteBuffer.allocate(MESSAGE_BYTES)
                .putLong(RequestLog.STRING_BYTES - size)
                .putInt(OWN_KEY)
                .putInt(size)
                .array();
        return new Connection(
                new QpAddress(
                        qp,
                        ownPsn,
                        reach.device().gids().get(route.sourceGidIndex().orElse(0))),
                new QpAddress(rtr.destinationQp(), rtr.receivePsn(), route.destination()),
                rtr.pathMtu(),
                new Connection.Responder(
                        Set.of(Access.REMOTE_WRITE),
                        Set.of(),
                        null,
                        /* hasExactBounds= */ false,
                        OptionalInt.empty(),
                        1),
                new Connection.Requester(
                        Set.of(Kind.READ, Kind.SEND, Kind.WRITE),
                        retries,
                        1,
                        answered -> answered == null || answered == Kind.SEND
                                ? TracePacket.send().payload(advert)
                                : null));
    }

    @Override
    public Renewal renewal() {
        return reach.reset().exists() ? Renewal.AFTER_A_FAILURE : Renewal.NEVER;
    }

    /** Closing the ID disconnects it. */
    @Override
    public void close() {
        if (id != null && events != null) {
            id.close();
            events.close();
            id = null;
        }
    }
}
