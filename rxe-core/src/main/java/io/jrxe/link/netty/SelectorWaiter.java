package io.jrxe.link.netty;

import io.jrxe.link.Waiter;
import io.jrxe.time.Timers;
import io.netty.channel.Channel;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.nio.NioIoHandler;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;

/** Runs Netty's event loop on the progress thread, so that waiting for datagrams also reads them into the buffers. */
final class SelectorWaiter implements Waiter {
    /** Netty does not know of our sends, so a socket that was full is simply tried again after this long. */
    private static final long FULL_SOCKET_RETRY_NANOS = 1_000_000;

    private record Closing(Channel channel, CompletableFuture<Boolean> done) {}

    private final ManualIoEventLoop loop = new ManualIoEventLoop(null, NioIoHandler.newFactory());
    private final RxBuffers rxBuffers;
    private final LongSupplier clock;
    private final Set<Channel> channels = ConcurrentHashMap.newKeySet();
    private final Queue<Closing> closings = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean socketWasFull = new AtomicBoolean();

    /** The time before the last pass over the sockets. For the progress thread. */
    private long readAt;

    SelectorWaiter(RxBuffers rxBuffers, LongSupplier clock) {
        this.rxBuffers = rxBuffers;
        this.clock = clock;
    }

    /** Starts reading a channel. Any thread may call this. */
    @SuppressWarnings("FutureReturnValueIgnored") // Netty closes a channel that it cannot register.
    void register(Channel channel) {
        channels.add(channel);
        loop.register(channel);
    }

    /** Closes a channel, at once on the progress thread, and otherwise when that next reads or waits. */
    CompletableFuture<Boolean> closeChannel(Channel channel) {
        var closing = new Closing(channel, new CompletableFuture<>());
        closings.add(closing);
        if (!channels.contains(channel)) {
            closing.done.complete(true);
        } else if (loop.inEventLoop()) {
            closeWaitingChannels();
        }
        return closing.done;
    }

    /** Limits the next wait, and returns whether it was not limited already. */
    boolean onSocketFull() {
        return !socketWasFull.getAndSet(true);
    }

    /**
     * Reads the sockets unless the last wait has, and returns a time before they were read. For the progress thread.
     */
    long readUnlessRead() {
        if (rxBuffers.isEmpty()) {
            readAt = clock.getAsLong();
            closeWaitingChannels();
            loop.runNow();
        }
        return readAt;
    }

    @Override
    public void onThreadStart() {
        loop.setOwningThread(Thread.currentThread());
    }

    @Override
    public boolean await(long nanos, boolean watchSockets) {
        if (!watchSockets) {
            // Netty cannot stop reading, and only a device that has stopped asks this link to.
            rxBuffers.clear();
        }
        if (!closings.isEmpty() || !rxBuffers.isEmpty() || nanos == 0) {
            closeWaitingChannels();
            return true;
        }
        readAt = clock.getAsLong();
        long limit = socketWasFull.getAndSet(false) ? Math.min(nanos, FULL_SOCKET_RETRY_NANOS) : nanos;
        // To Netty, 0 means no limit.
        return loop.run(limit == Timers.NEVER ? 0 : limit) > 0;
    }

    @Override
    public void wake() {
        loop.execute(() -> {});
    }

    /** Closes every channel and frees its UDP port. For the progress thread. */
    void closeAllChannels() {
        channels.forEach(channel -> closings.add(new Closing(channel, new CompletableFuture<>())));
        closeWaitingChannels();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The loop below waits for the end.
    public void close() {
        closeAllChannels();
        loop.shutdownGracefully(0, 0, TimeUnit.SECONDS);
        while (!loop.isTerminated()) {
            loop.runNow();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // On the event loop, a channel is closed when the call returns.
    private void closeWaitingChannels() {
        for (Closing closing = closings.poll(); closing != null; closing = closings.poll()) {
            if (channels.remove(closing.channel)) {
                if (!closing.channel.isRegistered()) {
                    loop.runNow();
                }
                closing.channel.close();
                // A closed channel holds its UDP port until the selector next runs.
                loop.runNow();
            }
            closing.done.complete(true);
        }
    }
}
