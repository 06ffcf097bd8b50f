package io.jrxe.runtime;

import io.jrxe.device.RxeDevice;
import io.jrxe.engine.EngineOptions;
import io.jrxe.host.FixedNetwork;
import io.jrxe.link.Link;
import io.jrxe.link.Progress;
import io.jrxe.observe.Incident;
import io.jrxe.port.TxQueue;
import io.jrxe.sim.virtual.Scheduler;
import io.jrxe.sim.virtual.Tasks;
import io.jrxe.sim.virtual.VirtualClock;
import io.jrxe.sim.virtual.VirtualLink;
import io.jrxe.sim.virtual.VirtualWire;
import io.jrxe.transport.path.PeerSockets;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Simulated devices whose link, logger and blocking work a test can make fail or wait. */
final class RuntimeFixture {
    final VirtualClock clock = new VirtualClock();
    final Scheduler scheduler = new Scheduler(clock, new Tasks(clock, 0));
    final List<Incident> incidents = new ArrayList<>();
    final Queue<Runnable> blockingWork = new ArrayDeque<>();
    Consumer<Incident> logger = incidents::add;

    private final VirtualWire wire = new VirtualWire(clock);
    private int hosts;

    /** A device with an IPv4 and an IPv6 address, and so with up to two ports. */
    Device open(Consumer<FaultyLink> choices) {
        hosts++;
        List<Gid> gids = List.of(
                Gid.of(InetAddress.ofLiteral("10.0.0." + hosts)), Gid.of(InetAddress.ofLiteral("fd00::" + hosts)));
        var network = new FixedNetwork(gids, Mtu.MTU_4096, PeerSockets.UNKNOWN, "DeviceSpec.address");
        var link = new FaultyLink(new VirtualLink(clock, wire, network, 1 << 22));
        wire.attach(link.inner, gids);
        choices.accept(link);
        var options = new EngineOptions(hosts, hosts, false, false, 1 << 22, Duration.ZERO);
        return RxeDevice.open(
                new DeviceConfig(
                        "test" + hosts,
                        options,
                        link,
                        network,
                        scheduler,
                        blockingWork::add,
                        incident -> logger.accept(incident),
                        () -> {}),
                network);
    }

    Device open() {
        return open(_ -> {});
    }

    static FaultyLink linkOf(Device device) {
        return (FaultyLink) ((RxeDevice) device).link();
    }

    void advance(Duration time) {
        scheduler.sleep(time);
    }

    static final class FaultyLink implements Link {
        final VirtualLink inner;
        final Set<Gid> fullSockets = new HashSet<>();
        Consumer<Packet> onSent = _ -> {};
        Consumer<Packet> onReceived = _ -> {};
        BiConsumer<Progress.Wait, Long> onWait = (_, _) -> {};
        RuntimeException failReceiveWith;
        RuntimeException failSendWith;
        boolean hostRefusesSends;

        FaultyLink(VirtualLink inner) {
            this.inner = inner;
        }

        @Override
        public boolean receive(Consumer<Datagram> receiver) {
            if (failReceiveWith != null) {
                throw failReceiveWith;
            }
            return inner.receive(datagram -> {
                onReceived.accept(parse(datagram.buffer(), datagram.start(), datagram.length()));
                receiver.accept(datagram);
            });
        }

        @Override
        public void send(TxQueue queue) {
            if (failSendWith != null) {
                throw failSendWith;
            }
            if (hostRefusesSends) {
                queue.failed(queue.size());
            } else if (!fullSockets.contains(queue.flow(0).source())) {
                List<Packet> packets = new ArrayList<>();
                for (int i = 0; i < queue.size(); i++) {
                    packets.add(parse(queue.buffer(), queue.start(i), queue.length(i)));
                }
                inner.send(queue);
                packets.subList(0, packets.size() - queue.size()).forEach(onSent);
            }
        }

        private static Packet parse(PacketBuffer buffer, int start, int length) {
            var packet = new Packet();
            packet.wrap(buffer, start, length);
            return packet;
        }

        @Override
        public long nanoTime() {
            return inner.nanoTime();
        }

        @Override
        public TxQueue newTxQueue() {
            return inner.newTxQueue();
        }

        @Override
        public void start(Progress progress) {
            inner.start(new Progress() {
                @Override
                public Wait runOnce() {
                    Wait wait = progress.runOnce();
                    onWait.accept(wait, progress.deadline() - nanoTime());
                    return wait;
                }

                @Override
                public long deadline() {
                    return progress.deadline();
                }
            });
        }

        @Override
        public boolean isCallerDriven() {
            return inner.isCallerDriven();
        }

        @Override
        public void awaitCapture() {
            inner.awaitCapture();
        }

        @Override
        public void wake() {
            inner.wake();
        }

        @Override
        public void close() {
            inner.close();
        }
    }
}
