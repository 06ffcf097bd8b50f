package io.jrxe.programs;

import io.jrxe.Rxe;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.Listener;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** What the tests run in other processes. These use nothing but the product. */
public final class Programs {
    public static final InetSocketAddress SERVICE = new InetSocketAddress(InetAddress.getLoopbackAddress(), 7471);
    public static final InetSocketAddress ACCEPTS_ALL = new InetSocketAddress(InetAddress.getLoopbackAddress(), 7472);

    private static final Duration TIMEOUT = Duration.ofMinutes(10);

    private Programs() {}

    /** Sends itself a message, closes the device, and lets the JVM end by itself. */
    public static final class Hello {
        private Hello() {}

        public static void main(String[] arguments) {
            try (Device device = Rxe.open();
                    Listener listener = Endpoint.listen(device, SERVICE);
                    Endpoint client = Endpoint.beginConnect(device, SERVICE);
                    Endpoint server = listener.accept(TIMEOUT)) {
                client.send("hello".getBytes(StandardCharsets.UTF_8));
                IO.println(new String(server.receive(TIMEOUT), StandardCharsets.UTF_8));
            }
        }
    }

    /**
     * Echoes for the first client, and leaves later ones unanswered. An empty message is answered with the size of the
     * live heap and the counters. On a second port it accepts everybody.
     */
    public static final class Echo {
        private Echo() {}

        public static void main(String[] arguments) {
            Device device = Rxe.open();
            Listener listener = Endpoint.listen(device, SERVICE);
            acceptAll(device);
            IO.println(device.gids().getFirst());
            Endpoint client = listener.accept(TIMEOUT);
            for (byte[] message = client.receive(TIMEOUT); message != null; message = client.receive(TIMEOUT)) {
                client.send(message.length > 0 ? message : status(device));
            }
        }

        private static void acceptAll(Device device) {
            ProtectionDomain pd = device.allocatePd();
            QpSpec spec = new QpSpec(QpType.RC, device.createCq(1)).sendDepth(1).receiveDepth(1);
            Map<CmId, QueuePair> accepted = new HashMap<>();
            CmChannel channel = device.createCmChannel();
            channel.onReady(() -> {
                for (CmEvent event = channel.poll(); event != null; event = channel.poll()) {
                    CmId id = event.id();
                    if (event.type() == CmEvent.Type.CONNECT_REQUEST) {
                        accepted.put(id, id.createQp(pd, spec));
                        id.accept(new ConnectionParams());
                    } else {
                        id.close();
                        accepted.remove(id).close();
                    }
                }
            });
            CmId listener = channel.createId(PortSpace.TCP);
            listener.bind(ACCEPTS_ALL);
            listener.listen(0);
        }

        private static byte[] status(Device device) {
            System.gc();
            Map<String, Long> figures = new HashMap<>(device.counters());
            figures.put(
                    "heap",
                    Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
            return figures.entrySet().stream()
                    .map(Object::toString)
                    .collect(Collectors.joining(" "))
                    .getBytes(StandardCharsets.UTF_8);
        }
    }

    /** Writes once to a peer, with a short timeout and no retry, and prints how that ended. */
    public static final class WriteOnce {
        private WriteOnce() {}

        public static void main(String[] arguments) {
            try (Device device = Rxe.open()) {
                var side = new RcSide(device);
                side.connect(Gid.of(InetAddress.ofLiteral(arguments[0])), 17, Integer.parseInt(arguments[1]), 0);
                IO.println(side.qp.number());
                side.qp.postSend(new SendRequest().write(0, 0).signaled(true));
                IO.println(side.cq.take(TIMEOUT).status());
            }
        }
    }
}
