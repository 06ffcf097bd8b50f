package io.jrxe.daemon.stack;

import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.EventLoop;
import io.jrxe.daemon.memory.MemoryBatch;
import io.jrxe.link.Link;
import io.jrxe.link.LinkOptions;
import io.jrxe.link.Progress;
import io.jrxe.link.capture.Tap;
import io.jrxe.link.linux.EpollSockets;
import io.jrxe.link.shm.RingDirectory;
import io.jrxe.link.shm.SharedMemoryPort;
import io.jrxe.observe.Cause;
import io.jrxe.port.TxQueue;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The link of a stack, whose progress loop runs on the daemon's thread. A packet for one of the stack's own addresses
 * stays in its send queue until the engine receives it from there. So it is never copied or lost, and a slow receiver
 * holds its sender back. Other packets go through shared memory or the sockets.
 */
final class StackLink implements Link {
    /** Sees the packets, while any process records them. */
    interface Recorder {
        boolean isRecording();

        void onSent(int sender, Datagram datagram);

        void onReceived(int sender, Datagram datagram);
    }

    private final EventLoop loop;
    private final StackSettings settings;
    private final MemoryBatch batch;
    private final Recorder recorder;
    private final LoopbackDevices loopbackDevices;
    private final EpollSockets sockets;
    private final SharedSockets addresses;

    /** It stays without channels if the settings ask for UDP throughout. */
    private final SharedMemoryPort rings;

    private final Consumer<TxQueue> toSockets;
    private final Consumer<TxQueue> toRings;
    private final Consumer<Datagram> fromSocket = this::onDatagram;
    private Consumer<Datagram> currentReceiver = _ -> {};

    /** The send queues that have packets left. */
    private final List<TxQueue> unsent = new ArrayList<>();

    private @Nullable Progress progress;
    private int sender;
    private boolean isReadable;
    private boolean isWanted;

    StackLink(
            EventLoop loop,
            StackSettings settings,
            MemoryBatch batch,
            Recorder recorder,
            LoopbackDevices loopbackDevices,
            Consumer<Cause> warnings,
            Function<EpollSockets, SharedSockets> sharing) {
        this.loop = loop;
        this.settings = settings;
        this.batch = batch;
        this.recorder = recorder;
        this.loopbackDevices = loopbackDevices;
        var options = new LinkOptions(
                "", settings.port(), settings.receiveBuffer(), settings.usesGso(), new SocketTap(), warnings);
        try {
            sockets = new EpollSockets(settings.skipsSocket() ? SharedMemoryPort.socketOptions(options) : options);
        } catch (IOException e) {
            throw new Errno(
                    Errno.ENFILE, "The daemon cannot open its sockets: " + e.getMessage() + ". Check `ulimit -n`.");
        }
        addresses = sharing.apply(sockets);
        toSockets = sockets::send;
        rings = new SharedMemoryPort(RingDirectory.ofThisHost(), options, loop::now, toSockets, this::wake);
        toRings = rings::send;
        loop.watch(sockets.descriptor(), EventLoop.READABLE, _ -> {
            isReadable = true;
            isWanted = true;
        });
    }

    private final class SocketTap implements Tap {
        @Override
        public void sent(Datagram datagram) {
            if (recorder.isRecording()) {
                recorder.onSent(sender, datagram);
            }
        }

        @Override
        public void received(Datagram datagram) {
            loopbackDevices.remember(datagram.source());
            if (recorder.isRecording()) {
                recorder.onReceived(Flow.NO_OWNER, datagram);
            }
        }
    }

    SharedSockets addresses() {
        return addresses;
    }

    /** When the progress loop must next run. */
    long deadline() {
        return isWanted || rings.hasWork()
                ? 0
                : Math.min(Objects.requireNonNull(progress).deadline(), rings.deadline());
    }

    void runOnce() {
        isWanted = false;
        rings.unmapClosedChannels();
        rings.stayAwake();
        Objects.requireNonNull(progress).runOnce();
    }

    /** Asks the peers on shared memory to wake the daemon. {@link #deadline} then shows what they have sent already. */
    void prepareToSleep() {
        isWanted |= !rings.prepareToSleep();
    }

    void onAddressClosed(Gid address) {
        rings.removeAddress(address);
    }

    @Override
    public long unreadBytes(Gid peer) {
        return rings.unreadBytes(peer);
    }

    @Override
    public long nanoTime() {
        return loop.now();
    }

    @Override
    public TxQueue newTxQueue() {
        return sockets.newTxQueue();
    }

    @Override
    public void start(Progress device) {
        progress = device;
    }

    @Override
    public boolean isCallerDriven() {
        return false;
    }

    /** A packet that is handed over here may make an answer due, so it counts as a sign that more is waiting. */
    @Override
    public boolean receive(Consumer<Datagram> receiver) {
        boolean more = false;
        if (isReadable) {
            currentReceiver = receiver;
            more = sockets.receive(fromSocket);
            isReadable = more;
        }
        more |= rings.receive(loop.now(), receiver);
        for (int i = 0; i < unsent.size(); i++) {
            more |= drain(unsent.get(i), receiver);
        }
        for (int i = unsent.size() - 1; i >= 0; i--) {
            if (unsent.get(i).size() == 0) {
                unsent.remove(i);
            }
        }
        batch.commit();
        return more;
    }

    private void onDatagram(Datagram datagram) {
        if (!settings.skipsSocket() || !rings.takeDoorbell(datagram, currentReceiver)) {
            currentReceiver.accept(datagram);
        }
    }

    /** Goes on until the queue is empty or its socket is full, and returns whether it handed anything over. */
    private boolean drain(TxQueue queue, Consumer<Datagram> receiver) {
        boolean handedOver = false;
        for (sendOutward(queue); queue.size() > 0 && isInward(queue.flow(0)); sendOutward(queue)) {
            Flow flow = queue.flow(0);
            do {
                receiver.accept(recorder.isRecording() ? recordOldest(queue) : queue.viewInPlace(settings.port()));
                queue.sent(1);
            } while (queue.size() > 0 && flow.equals(queue.flow(0)));
            handedOver = true;
        }
        return handedOver;
    }

    private Datagram recordOldest(TxQueue queue) {
        Datagram datagram = queue.writeIcrc(0, settings.port(), 0);
        recorder.onSent(queue.flow(0).owner(), datagram);
        recorder.onReceived(queue.flow(0).owner(), datagram);
        return datagram;
    }

    private boolean isInward(Flow flow) {
        return settings.skipsSocket() && addresses.holds(flow.destination());
    }

    /** Sends the oldest packets, up to the first that is for this stack or finds its socket full. */
    private void sendOutward(TxQueue queue) {
        for (int packets = outwardPackets(queue); packets > 0; packets = outwardPackets(queue)) {
            Flow flow = queue.flow(0);
            sender = flow.owner();
            // An address with no socket could neither wake a peer nor be woken.
            boolean mayShare = settings.skipsSocket() && addresses.hasSocket(flow.source());
            if (!queue.sendOldest(packets, mayShare ? toRings : toSockets)) {
                return;
            }
        }
    }

    private int outwardPackets(TxQueue queue) {
        for (int i = 0; i < queue.size(); i++) {
            Flow flow = queue.flow(i);
            if (i > 0 && flow.equals(queue.flow(i - 1))) {
                continue;
            }
            if (isInward(flow)
                    || (recorder.isRecording() && flow.owner() != queue.flow(0).owner())) {
                return i;
            }
        }
        return queue.size();
    }

    @Override
    public void send(TxQueue queue) {
        batch.commit();
        sendOutward(queue);
        if (queue.size() > 0) {
            isWanted |= isInward(queue.flow(0));
            if (!unsent.contains(queue)) {
                unsent.add(queue);
            }
        }
    }

    @Override
    public void sendLast(TxQueue queue) {
        drain(queue, _ -> {});
    }

    @Override
    public void awaitCapture() {}

    @Override
    public void wake() {
        if (loop.isCurrent()) {
            isWanted = true;
        } else {
            loop.execute(this::wake);
        }
    }

    @Override
    public void close() {
        loop.unwatch(sockets.descriptor());
        rings.close();
        sockets.close();
    }
}
