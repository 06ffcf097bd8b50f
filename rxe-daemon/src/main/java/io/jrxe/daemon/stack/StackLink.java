package io.jrxe.daemon.stack;

import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.EventLoop;
import io.jrxe.daemon.memory.MemoryBatch;
import io.jrxe.link.Link;
import io.jrxe.link.LinkOptions;
import io.jrxe.link.Progress;
import io.jrxe.link.capture.Tap;
import io.jrxe.link.linux.EpollSockets;
import io.jrxe.observe.Cause;
import io.jrxe.port.TxQueue;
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
 * holds its sender back.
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
        try {
            sockets = new EpollSockets(new LinkOptions(
                    "", settings.port(), settings.receiveBuffer(), settings.usesGso(), new SocketTap(), warnings));
        } catch (IOException e) {
            throw new Errno(
                    Errno.ENFILE, "The daemon cannot open its sockets: " + e.getMessage() + ". Check `ulimit -n`.");
        }
        addresses = sharing.apply(sockets);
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
        return isWanted ? 0 : Objects.requireNonNull(progress).deadline();
    }

    void runOnce() {
        isWanted = false;
        Objects.requireNonNull(progress).runOnce();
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
            more = sockets.receive(receiver);
            isReadable = more;
        }
        for (int i = 0; i < unsent.size(); i++) {
            more |= drain(unsent.get(i), receiver);
        }
        unsent.removeIf(queue -> queue.size() == 0);
        batch.commit();
        return more;
    }

    /** Goes on until the queue is empty or its socket is full, and returns whether it handed anything over. */
    private boolean drain(TxQueue queue, Consumer<Datagram> receiver) {
        boolean handedOver = false;
        for (sendOutward(queue); queue.size() > 0 && isInward(queue.flow(0)); sendOutward(queue)) {
            Flow flow = queue.flow(0);
            do {
                Datagram datagram = queue.writeIcrc(0, settings.port(), 0);
                if (recorder.isRecording()) {
                    recorder.onSent(flow.owner(), datagram);
                    recorder.onReceived(flow.owner(), datagram);
                }
                receiver.accept(datagram);
                queue.sent(1);
            } while (queue.size() > 0 && flow.equals(queue.flow(0)));
            handedOver = true;
        }
        return handedOver;
    }

    private boolean isInward(Flow flow) {
        return settings.skipsSocket() && addresses.holds(flow.destination());
    }

    /** Sends the oldest packets, up to the first that is for this stack or finds its socket full. */
    private void sendOutward(TxQueue queue) {
        for (int packets = outwardPackets(queue); packets > 0; packets = outwardPackets(queue)) {
            int newer = queue.size() - packets;
            sender = queue.flow(0).owner();
            sockets.send(queue, packets);
            if (queue.size() > newer) {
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
        sockets.close();
    }
}
