package io.jrxe.link.netty;

import io.jrxe.link.Progress;
import io.jrxe.link.host.HostAddresses;
import io.jrxe.time.Timers;
import io.netty.channel.Channel;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoRegistration;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.nio.NioSelectableChannelIoHandle;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A link's event loop, and the turns that the device takes on it. */
@SuppressWarnings("FutureReturnValueIgnored") // Tasks report their own failures, and a stopped loop has no work.
final class Loop {
    /** The loop may be stuck in a user's callback, and closing must not hang with it. */
    private static final long PATIENCE_SECONDS = 5;

    // A lone loop, because a group's end starts a thread of Netty's that holds up the JVM's exit.
    private final IoEventLoop loop;
    private final LongSupplier clock;
    private final RxBuffers rxBuffers;
    private final AtomicBoolean turnQueued = new AtomicBoolean();
    private final Runnable queuedTurn = this::takeQueuedTurn;
    private final Future<IoRegistration> selectorHolder;
    private volatile @Nullable Progress progress;

    // For the loop's thread only.
    private long socketsReadAt;
    /** Whether the alarm has rung, so that a turn follows the next pass and none is needed before. */
    private boolean ringing;

    private long alarmAt = Timers.NEVER;
    private @Nullable Future<?> alarm;

    Loop(String threadName, LongSupplier clock, RxBuffers rxBuffers) throws IOException {
        this.clock = clock;
        this.rxBuffers = rxBuffers;
        this.loop = new SingleThreadIoEventLoop(
                null, new DefaultThreadFactory(threadName, /* daemon= */ true), NioIoHandler.newFactory());
        this.selectorHolder =
                loop.register(new IdleHandle(HostAddresses.openChannel(InetAddress.getLoopbackAddress())));
    }

    /** An unbound channel, registered because its key is the only way to the loop's selector. */
    private static final class IdleHandle extends NioSelectableChannelIoHandle<DatagramChannel> {
        IdleHandle(DatagramChannel channel) {
            super(channel);
        }

        @Override
        protected void handle(DatagramChannel channel, SelectionKey key) {}
    }

    boolean isCurrent() {
        return loop.inEventLoop();
    }

    void register(Channel channel) {
        loop.register(channel);
    }

    void start(Progress newProgress) {
        progress = newProgress;
        wake();
    }

    /** Turns are always tasks, never part of a pass over the selector, so that {@link #freeClosedPorts} may select. */
    void wake() {
        if (!turnQueued.getAndSet(true)) {
            try {
                loop.execute(queuedTurn);
            } catch (RejectedExecutionException _) {
                // The link has closed.
            }
        }
    }

    private void takeQueuedTurn() {
        turnQueued.set(false);
        if (!ringing) {
            turn();
        }
    }

    private void turn() {
        Progress device = progress;
        long deadline = device == null ? Timers.NEVER : device.turn(socketsReadAt);
        rxBuffers.clear();
        if (deadline < alarmAt && !loop.isShuttingDown()) {
            if (alarm != null) {
                alarm.cancel(false);
            }
            alarmAt = deadline;
            alarm = loop.schedule(this::ring, deadline - clock.getAsLong(), TimeUnit.NANOSECONDS);
        }
    }

    /** A task that a task schedules runs after the next pass over the sockets. Only then is a timeout believed. */
    private void ring() {
        long now = clock.getAsLong();
        alarm = null;
        ringing = true;
        rxBuffers.beforePass();
        loop.schedule(() -> turnAfterReading(now), 0, TimeUnit.NANOSECONDS);
    }

    private void turnAfterReading(long readSince) {
        socketsReadAt = readSince;
        ringing = false;
        alarmAt = Timers.NEVER;
        turn();
    }

    /** Runs a task on the loop, and waits for it. */
    void runAndWait(Runnable task) {
        if (isCurrent()) {
            task.run();
            return;
        }
        try {
            loop.submit(task).awaitUninterruptibly(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (RejectedExecutionException _) {
            // The link has closed, and its sockets with it.
        }
    }

    /** A closed channel holds its port until the selector next runs. For the loop's thread only. */
    void freeClosedPorts() {
        Selector selector = selectorHolder.getNow().<SelectionKey>attachment().selector();
        try {
            selector.selectNow(_ -> {});
        } catch (IOException | ClosedSelectorException _) {
            // Then the loop's own next pass frees them.
        }
    }

    /** Takes no more turns. */
    void stopTurns() {
        progress = null;
    }

    void shutDown() {
        Future<?> ended = loop.shutdownGracefully(0, 0, TimeUnit.SECONDS);
        if (!isCurrent()) {
            ended.awaitUninterruptibly(PATIENCE_SECONDS, TimeUnit.SECONDS);
        }
    }
}
