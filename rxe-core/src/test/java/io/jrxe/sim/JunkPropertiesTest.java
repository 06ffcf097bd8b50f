package io.jrxe.sim;

import static io.jrxe.sim.TracePacket.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.device.RxeDevice;
import io.jrxe.sim.TracePacket.Field;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.SplittableRandom;
import net.jqwik.api.*;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/**
 * No datagram, even one with a valid ICRC, causes an exception, a hang, memory growth or an access that is not allowed.
 */
class JunkPropertiesTest {
    @Property(seed = "1", shrinking = ShrinkingMode.OFF)
    void junkHarmsOnlyTheQueuePairThatTrustsItsSender(@ForAll long seed, @ForAll QpType type, @ForAll boolean strict) {
        try (Victim victim = new Victim(seed, type, strict)) {
            victim.bombard(30);
            victim.checkUnharmed();
        }
    }

    @Example
    @Tag("slow")
    void aFloodOfJunkLeavesMemoryFlat() {
        try (Victim victim = new Victim(1, QpType.RC, false)) {
            victim.bombard(20_000);
            long before = usedHeapBytes();
            victim.bombard(100_000);

            assertThat(usedHeapBytes() - before).isLessThan(2 << 20);
            // The junk must get past the first checks, or it shows little.
            assertThat(victim.cmRequests).isPositive();
            assertThat(victim.exposed.qp().counters())
                    .extractingByKeys("rdma_recvs", "rdma_sends", "reordered_pkts", "duplicate_request")
                    .allMatch(count -> count > 0);
            victim.checkUnharmed();
        }
    }

    private static long usedHeapBytes() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    /** A device with a queue pair that receives the junk, a CM listener, and an unrelated connection. */
    private static final class Victim implements AutoCloseable {
        private static final int MTU = 256;
        private static final int Q_KEY = 0x11;
        private static final int GRANTED_BYTES = 4096;

        private final SplittableRandom random;
        private final Simulation simulation;
        private final Node exposed;
        private final Node bystander;
        private final Node friend;
        private final ScriptedPeer peer;
        private final MemoryRegion granted;
        private final CmChannel cmEvents;
        private final byte[] cmRequest;
        private final int objects;
        private int cmRequests;

        Victim(long seed, QpType type, boolean strict) {
            random = new SplittableRandom(seed);
            simulation = new Simulation(seed);
            Device device = simulation.addDevice(new DeviceSpec().strict(strict));
            exposed = Node.on(device, type);
            bystander = Node.on(device);
            friend = Node.on(simulation.addDevice());
            friend.connect(simulation, bystander);
            peer = simulation.addPeer(device);
            MemorySegment middle = exposed.region().memory().asSlice(GRANTED_BYTES, GRANTED_BYTES);
            granted = exposed.pd().register(middle, exposed.region().access());
            exposed.region().reregister(exposed.pd(), exposed.region().memory(), Set.of());
            cmEvents = device.createCmChannel();
            CmId listener = cmEvents.createId(PortSpace.TCP);
            listener.bind(new InetSocketAddress(7471));
            listener.listen(4);
            cmRequest = recordCmRequest();
            objects = ((RxeDevice) device).liveObjects();
        }

        private byte[] recordCmRequest() {
            try (CmId id = cmEvents.createId(PortSpace.TCP)) {
                id.resolve(new InetSocketAddress(peer.gid().address(), 7471));
                id.connect(new ConnectionParams().qpNumber(99));
                byte[] request = peer.expect(send()).payload();
                // The two GIDs, and the two addresses in the private data, change places.
                for (int at : new int[] {80, 168}) {
                    byte[] first = Arrays.copyOfRange(request, at, at + 16);
                    System.arraycopy(request, at + 16, request, at, 16);
                    System.arraycopy(first, 0, request, at + 16, 16);
                }
                return request;
            }
        }

        void bombard(int datagrams) {
            for (int i = 0; i < datagrams; i++) {
                if (exposed.qp().state() != QpState.RTS) {
                    revive();
                }
                if (random.nextInt(4) == 0) {
                    postSomething();
                }
                peer.injectBytes(
                        random.nextInt(20) == 0 ? noise() : mutated(peer.encode(plausiblePacket())),
                        random.nextInt(20) != 0);
                drain();
            }
        }

        private void revive() {
            QueuePair qp = exposed.qp();
            qp.modify(new QpAttributes().state(QpState.RESET));
            if (qp.spec().type() == QpType.UD) {
                qp.modify(new QpAttributes().state(QpState.INIT).qKey(Q_KEY));
                qp.modify(new QpAttributes().state(QpState.RTR));
                qp.modify(new QpAttributes().state(QpState.RTS).sendPsn(0));
            } else {
                peer.connect(
                        qp,
                        attributes -> attributes
                                .pathMtu(Mtu.ofBytes(MTU))
                                .sendPsn(-random.nextInt(4))
                                .receivePsn(-random.nextInt(4))
                                .responderResources(random.nextInt(3))
                                .ackTimeout(6));
            }
        }

        private void postSomething() {
            exposed.qp().postReceive(new ReceiveRequest().add(granted, 0, size()));
            if (exposed.qp().spec().type() == QpType.RC) {
                exposed.qp()
                        .postSend(
                                switch (random.nextInt(4)) {
                                    case 0 -> new SendRequest().add(granted, 0, size());
                                    case 1 ->
                                        new SendRequest().read(0, 1).add(granted, GRANTED_BYTES - 3 * MTU, size());
                                    case 2 ->
                                        new SendRequest().fetchAndAdd(0, 1, 1).add(granted, 0, 8);
                                    default -> new SendRequest().atomicWrite(0, 1, 1);
                                });
            }
        }

        private int size() {
            return new int[] {0, 8, MTU - 1, MTU, MTU, MTU, MTU + 1, 2 * MTU, 3 * MTU}[random.nextInt(9)];
        }

        /** Near enough to a valid packet to get past the first checks. */
        private TracePacket plausiblePacket() {
            if (random.nextInt(8) == 0) {
                byte[] message = cmRequest.clone();
                message[17] = (byte) (random.nextBoolean() ? 0x10 : random.nextInt(0x10, 0x1B));
                message[27] = (byte) random.nextInt(8);
                return send().payload(message)
                        .with(Field.Q_KEY, 0x8001_0000)
                        .with(Field.DESTINATION_QP, 1)
                        .with(Field.SOURCE_QP, 1);
            }
            QpAttributes now = exposed.qp().query();
            boolean response = exposed.qp().spec().type() == QpType.RC && random.nextBoolean();
            int psn = response
                    ? now.sendPsn() - random.nextInt(-1, 6)
                    : now.receivePsn() + (random.nextBoolean() ? 0 : random.nextInt(-3, 4));
            return (response ? plausibleResponse() : plausibleRequest())
                    .psn(psn)
                    .ackRequested(random.nextBoolean())
                    .with(
                            Field.DESTINATION_QP,
                            (random.nextInt(30) == 0 ? bystander : exposed).qp().number());
        }

        private TracePacket plausibleResponse() {
            return switch (random.nextInt(8)) {
                case 0, 1 -> ack();
                case 2 -> sequenceNak();
                case 3 -> ack().with(Field.SYNDROME, random.nextInt(256));
                case 4 -> atomicAck(random.nextLong());
                default -> anyPart(readResponse(), null);
            };
        }

        private TracePacket plausibleRequest() {
            QpType type = exposed.qp().spec().type();
            long[] offsets = {0, 8, -8, GRANTED_BYTES - 8, GRANTED_BYTES - MTU, GRANTED_BYTES, Long.MIN_VALUE};
            RemoteRegion target = RemoteRegion.of(
                    granted.address() + offsets[random.nextInt(offsets.length)], 0, granted.remoteKey());
            return switch (random.nextInt(type == QpType.RC ? 7 : type == QpType.UC ? 3 : 1)) {
                case 0 ->
                    type == QpType.UD ? send().payload(payload()).with(Field.Q_KEY, Q_KEY) : anyPart(send(), null);
                case 1, 2 -> anyPart(write(), target);
                case 3 -> read().at(target).dmaLength(random.nextInt(8) == 0 ? random.nextInt() : size());
                case 4 -> fetchAndAdd(1).at(target);
                case 5 -> atomicWrite().at(target).payload(random.nextBoolean() ? new byte[8] : payload());
                default -> flush().at(target).dmaLength(size());
            };
        }

        private TracePacket anyPart(TracePacket packet, RemoteRegion target) {
            TracePacket filled = packet.payload(payload());
            return switch (random.nextInt(4)) {
                case 0 ->
                    target == null ? filled.first() : filled.first().at(target).dmaLength(size());
                case 1 -> filled.middle();
                case 2 -> filled.last();
                default -> target == null ? filled : filled.at(target);
            };
        }

        private byte[] payload() {
            byte[] bytes = new byte[size()];
            Arrays.fill(bytes, (byte) 0xEE);
            return bytes;
        }

        private byte[] mutated(byte[] packet) {
            for (int changes = random.nextInt(-2, 3); changes > 0; changes--) {
                int reach = random.nextBoolean() ? Math.min(packet.length, 32) : packet.length;
                packet[random.nextInt(reach)] = (byte) random.nextInt();
            }
            return switch (random.nextInt(12)) {
                case 0 -> Arrays.copyOf(packet, random.nextInt(packet.length + 9));
                // Whole words, which pass the first length check and end inside an extension header.
                case 1, 2 -> Arrays.copyOf(packet, 4 * random.nextInt(4, 10));
                default -> packet;
            };
        }

        private byte[] noise() {
            byte[] bytes = new byte[random.nextInt(random.nextBoolean() ? 64 : 9000)];
            random.nextBytes(bytes);
            return bytes;
        }

        private void drain() {
            while (peer.poll(Duration.ZERO) != null || exposed.cq().poll() != null) {
                // Responses and completions of any kind are acceptable.
            }
            for (CmEvent event = cmEvents.poll(); event != null; event = cmEvents.poll()) {
                cmRequests++;
                event.id().close();
            }
        }

        void checkUnharmed() {
            MemorySegment memory = exposed.region().memory();
            assertThat(memory.asSlice(0, GRANTED_BYTES).toArray(ValueLayout.JAVA_BYTE))
                    .isEqualTo(new byte[GRANTED_BYTES]);
            assertThat(memory.asSlice(2 * GRANTED_BYTES).toArray(ValueLayout.JAVA_BYTE))
                    .isEqualTo(new byte[Node.REGION_BYTES - 2 * GRANTED_BYTES]);
            assertThat(bystander.region().memory().toArray(ValueLayout.JAVA_BYTE))
                    .isEqualTo(new byte[Node.REGION_BYTES]);
            assertThat(friend.write(bystander, 3000).status()).isEqualTo(CompletionStatus.SUCCESS);
            assertThat(simulation.advanceUntilIdle(Duration.ofHours(1))).isTrue();
            assertThat(((RxeDevice) exposed.device()).liveObjects()).isEqualTo(objects);
        }

        @Override
        public void close() {
            simulation.close();
        }
    }
}
