package io.jrxe.sim.virtual;

import io.jrxe.host.FixedNetwork;
import io.jrxe.link.Link;
import io.jrxe.link.Progress;
import io.jrxe.port.TxQueue;
import io.jrxe.sim.virtual.VirtualWire.Arrival;
import io.jrxe.time.Timer;
import io.jrxe.time.Timers;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The socket and the progress thread of a simulated device. An iteration takes a microsecond and moves a limited number of
 * packets, so that back pressure and full receive buffers happen here as they do on a host.
 */
public final class VirtualLink implements Link, VirtualWire.Node {
    private static final long STEP_NANOS = 1_000;
    private static final int PACKETS_PER_STEP = 32;
    private static final int TX_QUEUE_PACKETS = 48;
    private static final int TX_QUEUE_BYTES = 16 * Packet.MAX_BYTES;

    private final VirtualClock clock;
    private final VirtualWire wire;
    private final FixedNetwork network;
    private final int receiveBufferBytes;
    private final Timer timer;
    private final Queue<Arrival> inFlight = new ArrayDeque<>();
    private final Queue<Arrival> socket = new ArrayDeque<>();
    private final Datagram datagram = new Datagram();
    private @Nullable Progress progress;
    private @Nullable Bottleneck bottleneck;
    private Executor callbackExecutor = Runnable::run;
    private boolean callerDriven;
    private boolean watchesSocket = true;
    private long iterationNanos = STEP_NANOS;
    private long socketBytes;
    private long overflows;
    private long nextRunAt = Timers.NEVER;
    private long busyUntil;
    private long lastDelayedAt;
    private final Map<TxQueue, SendSlot> sendSlots = new HashMap<>();

    /** The microsecond in which a port is sending, and how many more packets fit in it. */
    private static final class SendSlot {
        long endsAt;
        int packetsLeft;
    }

    public VirtualLink(VirtualClock clock, VirtualWire wire, FixedNetwork network, int receiveBufferBytes) {
        this.clock = clock;
        this.wire = wire;
        this.network = network;
        this.receiveBufferBytes = receiveBufferBytes;
        this.timer = clock.newTimer(this::runOnce);
    }

    /** Lets polls read the socket from now on, as on a real link, so that the device also defers and spins. */
    public void makeCallerDriven() {
        callerDriven = true;
    }

    /** Has every packet for this device pass through a bottleneck. */
    public void placeBehind(Bottleneck switchPort) {
        bottleneck = switchPort;
    }

    /** How many packets its bottleneck has marked. */
    public long marks() {
        return bottleneck == null ? 0 : bottleneck.marks();
    }

    /** Has an executor run the device's callbacks, which it must do on the calling thread. */
    public void runCallbacksWith(Executor executor) {
        callbackExecutor = executor;
    }

    @Override
    public void runCallbacks(Runnable callbacks) {
        callbackExecutor.execute(callbacks);
    }

    /** Stops the progress loop for a time, as a breakpoint or a starved core does. The socket goes on filling. */
    public void pause(long nanos) {
        busyUntil = Math.max(busyUntil, clock.now() + nanos);
        nextRunAt = Timers.NEVER;
        wake();
    }

    /** Makes each iteration take this long from now on, as on a core that is shared with other work. */
    public void slowDown(long nanos) {
        iterationNanos = nanos;
    }

    @Override
    public long unreadBytes() {
        fillSocket();
        return socketBytes;
    }

    @Override
    public long overflows() {
        return overflows;
    }

    @Override
    public long nanoTime() {
        return clock.now();
    }

    @Override
    public TxQueue newTxQueue() {
        return new TxQueue(PacketBuffer.wrap(new byte[TX_QUEUE_BYTES]), TX_QUEUE_PACKETS);
    }

    @Override
    public void start(Progress newProgress) {
        progress = newProgress;
        wake();
    }

    @Override
    public boolean isCallerDriven() {
        return callerDriven;
    }

    @Override
    public boolean isSimulated() {
        return true;
    }

    @Override
    public boolean hasJoined(Gid group) {
        return network.hasJoined(group);
    }

    @Override
    public void deliver(Arrival sent) {
        Arrival arrival = bottleneck == null ? sent : bottleneck.pass(sent);
        if (arrival == null) {
            overflows++;
            return;
        }
        if (clock.now() + STEP_NANOS < busyUntil) {
            fillSocket();
        }
        inFlight.add(arrival);
        if (watchesSocket) {
            runBy(arrival.atNanos());
        }
    }

    private void fillSocket() {
        while (!inFlight.isEmpty() && inFlight.element().atNanos() <= clock.now()) {
            Arrival arrival = inFlight.remove();
            if (socketBytes + truesize(arrival) > receiveBufferBytes) {
                overflows++;
            } else {
                socketBytes += truesize(arrival);
                socket.add(arrival);
            }
        }
    }

    @Override
    public boolean receive(Consumer<Datagram> receiver) {
        fillSocket();
        for (int i = 0; i < PACKETS_PER_STEP && !socket.isEmpty(); i++) {
            Arrival arrival = socket.remove();
            socketBytes -= truesize(arrival);
            receiver.accept(arrival.viewIn(datagram));
        }
        return !socket.isEmpty();
    }

    /** Linux charges a datagram for its whole allocation, a power of two, and for its descriptor. */
    private static int truesize(Arrival arrival) {
        return 2 * Integer.highestOneBit(arrival.length() + 400) + 256;
    }

    @Override
    public void send(TxQueue txQueue) {
        SendSlot slot = sendSlots.computeIfAbsent(txQueue, _ -> new SendSlot());
        if (clock.now() >= slot.endsAt) {
            slot.endsAt = clock.now() + STEP_NANOS;
            slot.packetsLeft = PACKETS_PER_STEP;
        }
        for (; txQueue.size() > 0 && slot.packetsLeft > 0; slot.packetsLeft--) {
            sendOldest(txQueue);
        }
        if (txQueue.size() > 0) {
            runBy(slot.endsAt);
        }
    }

    @Override
    public void sendLast(TxQueue txQueue) {
        while (txQueue.size() > 0) {
            sendOldest(txQueue);
        }
    }

    @Override
    public void sendLastAfter(TxQueue txQueue, long delayNanos) {
        while (txQueue.size() > 1) {
            sendOldest(txQueue);
        }
        // Timers that are due at the same time fire in any order, so the packets leave a nanosecond apart.
        lastDelayedAt = Math.max(lastDelayedAt + 1, clock.now() + delayNanos);
        takeOldest(txQueue, (flow, packet) -> wire.transmitAfter(lastDelayedAt - clock.now(), flow, packet));
    }

    private void sendOldest(TxQueue txQueue) {
        takeOldest(txQueue, wire::transmit);
    }

    private void takeOldest(TxQueue txQueue, BiConsumer<Flow, PacketBuffer> sender) {
        Datagram datagram = txQueue.writeIcrc(0, Packet.UDP_PORT, 0);
        byte[] bytes = datagram.buffer().copyOfRange(datagram.start(), datagram.length());
        sender.accept(txQueue.flow(0), PacketBuffer.wrap(bytes));
        txQueue.sent(1);
    }

    @Override
    public void awaitCapture() {
        wire.awaitCapture();
    }

    @Override
    public void wake() {
        runBy(clock.now());
    }

    @Override
    public void close() {
        progress = null;
        timer.dispose();
        wire.detach(this);
        inFlight.clear();
        socket.clear();
    }

    private void runBy(long nanos) {
        long at = Math.max(nanos, Math.max(busyUntil, clock.now()));
        if (at < nextRunAt && progress != null) {
            nextRunAt = at;
            timer.armAfter(at - clock.now());
        }
    }

    private void runOnce() {
        nextRunAt = Timers.NEVER;
        busyUntil = clock.now() + iterationNanos;
        // If a callback throws, the program sees that and the device carries on.
        Progress device = Objects.requireNonNull(progress);
        long deadline = clock.now();
        watchesSocket = true;
        try {
            watchesSocket = device.runOnce() != Progress.Wait.PARK_UNWATCHED;
            deadline = device.deadline();
        } finally {
            runBy(deadline);
            if (watchesSocket && !socket.isEmpty()) {
                runBy(clock.now());
            } else if (watchesSocket && !inFlight.isEmpty()) {
                runBy(inFlight.element().atNanos());
            }
        }
    }
}
