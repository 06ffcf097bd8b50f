package io.jrxe.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.Settings;
import io.jrxe.host.HostNetwork;
import io.jrxe.link.capture.Tap;
import io.jrxe.link.choice.LinkFactory;
import io.jrxe.observe.Cause;
import io.jrxe.port.TxQueue;
import io.jrxe.time.Timers;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import java.net.DatagramSocket;
import java.net.SocketException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A real link and its addresses, with a list of arrivals in place of a device. */
public final class LinkFixture implements Progress, AutoCloseable {
    /** A datagram as it arrived. The IP ID is the one that its ICRC fits. */
    public record Arrival(Gid source, Gid destination, int length, int psn, int ipId, int trafficClass) {}

    public final SocketLink link;
    public final HostNetwork network;
    public final List<Arrival> arrivals = new CopyOnWriteArrayList<>();
    public final List<String> warnings = new CopyOnWriteArrayList<>();
    public final AtomicInteger iterations = new AtomicInteger();

    private final Map<Gid, TxQueue> queues = new LinkedHashMap<>();
    private final Icrc icrc = new Icrc();
    private final Packet packet = new Packet();
    private final Queue<Runnable> callbacks = new ConcurrentLinkedQueue<>();
    private long deadline = Timers.NEVER;
    private Runnable alarm = () -> {};
    private long next;
    private int nextPsn;
    private boolean closed;

    public LinkFixture(Settings.Builder builder) {
        Settings settings = builder.buildIsolated();
        Consumer<Cause> warn = cause -> warnings.add(cause.explain());
        link = LinkFactory.open(settings, "fixture", Tap.NONE, warn);
        try {
            network = new HostNetwork(link, settings, new Random().nextLong(), warn);
        } catch (RuntimeException e) {
            link.close();
            throw e;
        }

        link.start(this);
    }

    /** A UDP port that nothing else on this host uses, below those that the kernel hands out. */
    public static int freeUdpPort() {
        while (true) {
            try (var socket = new DatagramSocket(new Random().nextInt(10_000, 32_000))) {
                return socket.getLocalPort();
            } catch (SocketException _) {
                // Try another.
            }
        }
    }

    public Gid gid() {
        return network.gids().getFirst();
    }

    /** Sends SEND Middle packets with these payload sizes, as one queue. */
    public synchronized void send(Flow flow, int... payloadSizes) {
        TxQueue txQueue = queues.computeIfAbsent(flow.source(), _ -> link.newTxQueue());
        for (int size : payloadSizes) {
            assertThat(txQueue.hasRoom()).isTrue();
            txQueue.begin(flow, Opcode.RC_SEND_MIDDLE, 17, nextPsn++, size);
            txQueue.commit();
        }
        link.send(txQueue);
    }

    public void send(Gid destination, int... payloadSizes) {
        send(new Flow(gid(), destination, 0), payloadSizes);
    }

    public synchronized int unsent() {
        return queues.values().stream().mapToInt(TxQueue::size).sum();
    }

    public synchronized int takeFailures() {
        return queues.values().stream().mapToInt(TxQueue::takeFailures).sum();
    }

    public List<Arrival> await(int count) {
        Eventually.until(count + " datagrams have arrived", () -> arrivals.size() >= count);
        return arrivals;
    }

    /** Runs an action on the progress thread, as a timer of the device would. */
    public void at(long linkNanos, Runnable action) {
        synchronized (this) {
            deadline = linkNanos;
            alarm = action;
        }
        link.wake();
    }

    @Override
    public Wait runOnce() {
        long socketsReadAt = link.nanoTime();
        synchronized (this) {
            if (closed) {
                next = Timers.NEVER;
                return Wait.PARK_UNWATCHED;
            }

            iterations.incrementAndGet();
            boolean more = link.receive(this::record);
            if (deadline <= socketsReadAt) {
                deadline = Timers.NEVER;
                callbacks.add(alarm);
            }
            queues.values().forEach(link::send);
            next = more ? 0 : deadline;
        }
        for (Runnable callback = callbacks.poll(); callback != null; callback = callbacks.poll()) {
            callback.run();
        }
        return Wait.PARK;
    }

    private void record(Datagram datagram) {
        boolean valid = packet.wrap(datagram.buffer(), datagram.start(), datagram.length()) == Packet.Shape.VALID;
        arrivals.add(new Arrival(
                datagram.source(),
                datagram.destination(),
                datagram.length(),
                valid ? packet.psn() : -1,
                valid ? icrc.verify(datagram) : Icrc.MISMATCH,
                datagram.trafficClass()));
    }

    @Override
    public long deadline() {
        return next;
    }

    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        link.close();
    }

    public synchronized boolean isPaused(Gid destination) {
        return queues.values().stream().anyMatch(queue -> queue.isPaused(destination));
    }
}
