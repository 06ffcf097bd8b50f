package io.jrxe.examples;

import static io.jrxe.examples.CommandLine.TIMEOUT;

import io.jrxe.Rxe;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import java.lang.foreign.Arena;
import java.util.Set;

/**
 * Plain verbs, with no connection manager: two devices in one process connect their queue pairs by hand, and one WRITEs
 * into the other's memory and READs it back. It takes no arguments.
 */
final class WriteThenRead {
    static void main() {
        // The arena is shared, because a device's thread touches this memory. Closing a device closes all that it made.
        try (var arena = Arena.ofShared();
                var client = Rxe.open();
                var server = Rxe.open()) {
            var clientPd = client.allocatePd();
            var clientCq = client.createCq(16);
            var clientQp = clientPd.createQp(new QpSpec(QpType.RC, clientCq).signalAll(true));
            var local = clientPd.register(arena.allocate(128), Access.LOCAL_WRITE);

            var serverPd = server.allocatePd();
            var serverQp = serverPd.createQp(new QpSpec(QpType.RC, server.createCq(16)));
            var exposed =
                    serverPd.register(arena.allocate(64), Access.LOCAL_WRITE, Access.REMOTE_WRITE, Access.REMOTE_READ);

            // Two programs would exchange their GIDs, their QP numbers and this over a socket.
            RemoteRegion remote = exposed.remote();
            connect(clientQp, server.gids().getFirst(), serverQp.number());
            connect(serverQp, client.gids().getFirst(), clientQp.number());

            local.memory().setString(0, "hello, RDMA");
            clientQp.postSend(new SendRequest().write(remote).add(local.slice(0, 64)));
            clientCq.take(TIMEOUT).orThrow();
            IO.println("The server's memory holds: " + exposed.memory().getString(0));

            clientQp.postSend(new SendRequest().read(remote).add(local.slice(64, 64)));
            clientCq.take(TIMEOUT).orThrow();
            IO.println("The client read back: " + local.memory().getString(64));
        }
    }

    private static void connect(QueuePair qp, Gid peer, int peerQpNumber) {
        qp.modify(new QpAttributes().state(QpState.INIT).access(Set.of(Access.REMOTE_WRITE, Access.REMOTE_READ)));
        qp.modify(new QpAttributes()
                .state(QpState.RTR)
                .addressVector(new AddressVector(peer))
                .pathMtu(Mtu.MTU_1024)
                .destinationQp(peerQpNumber)
                .receivePsn(0)
                .responderResources(1)
                .minRnrTimer(12));
        qp.modify(new QpAttributes()
                .state(QpState.RTS)
                .sendPsn(0)
                .ackTimeout(17)
                .retryCount(7)
                .rnrRetryCount(7)
                .initiatorDepth(1));
    }
}
