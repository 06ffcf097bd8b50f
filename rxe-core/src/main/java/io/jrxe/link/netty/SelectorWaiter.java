package io.jrxe.link.netty;

import io.jrxe.link.Waiter;
import io.jrxe.time.Timers;
import io.netty.channel.IoRegistration;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.nio.NioIoOps;
import io.netty.channel.nio.NioSelectableChannelIoHandle;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Runs Netty's event loop on the progress thread, to learn which sockets are readable. It reads none of them. */
final class SelectorWaiter implements Waiter {
    /** Netty does not know of our sends, so a socket that was full is simply tried again after this long. */
    private static final long FULL_SOCKET_RETRY_NANOS = 1_000_000;

    private record Closing(NettySocket socket, CompletableFuture<Boolean> done) {}

    private final ManualIoEventLoop loop = new ManualIoEventLoop(null, NioIoHandler.newFactory());
    private final Set<NettySocket> sockets = ConcurrentHashMap.newKeySet();
    private final Queue<Closing> closings = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean socketWasFull = new AtomicBoolean();

    /** Guarded by itself. Each socket is in it at most once. */
    private final ArrayDeque<NettySocket> readable = new ArrayDeque<>();

    private volatile boolean hasReadable;
    private volatile @Nullable Thread thread;

    /** Starts watching a socket. Any thread may call this. */
    @SuppressWarnings("FutureReturnValueIgnored") // Only a socket that has closed meanwhile cannot be registered.
    void register(NettySocket socket) {
        sockets.add(socket);
        var handle = new NioSelectableChannelIoHandle<DatagramChannel>(socket.channel()) {
            @Override
            protected void handle(DatagramChannel channel, SelectionKey key) {
                onReadable(socket);
            }
        };
        loop.register(handle).addListener(registered -> {
            if (registered.getNow() instanceof IoRegistration registration) {
                registration.submit(NioIoOps.READ);
            }
        });
    }

    private void onReadable(NettySocket socket) {
        synchronized (readable) {
            if (!readable.contains(socket)) {
                readable.addLast(socket);
            }
            hasReadable = true;
        }
    }

    /** A socket that the loop has found readable, or null. Any thread may call this. */
    @Nullable
    NettySocket takeReadable() {
        if (!hasReadable) {
            return null;
        }
        synchronized (readable) {
            hasReadable = readable.size() > 1;
            return readable.pollFirst();
        }
    }

    /** Whether {@link #takeReadable} has a socket. */
    boolean hasReadable() {
        return hasReadable;
    }

    /** Looks at every socket without blocking. For the progress thread. */
    void selectNow() {
        closeWaitingSockets();
        loop.runNow();
    }

    /** Closes a socket, at once on the progress thread, and otherwise when that next selects. */
    CompletableFuture<Boolean> closeSocket(NettySocket socket) {
        var closing = new Closing(socket, new CompletableFuture<>());
        closings.add(closing);
        if (!sockets.contains(socket)) {
            closing.done.complete(true);
        } else if (loop.inEventLoop()) {
            closeWaitingSockets();
        }
        return closing.done;
    }

    /** Limits the next wait, and returns whether it was not limited already. */
    boolean onSocketFull() {
        return !socketWasFull.getAndSet(true);
    }

    @Override
    public void onThreadStart() {
        thread = Thread.currentThread();
        loop.setOwningThread(Thread.currentThread());
    }

    @Override
    public boolean await(long nanos, boolean watchSockets) {
        if (!closings.isEmpty()) {
            closeWaitingSockets();
            return true;
        }
        if (nanos == 0) {
            return loop.runNow() > 0;
        }
        long limit = socketWasFull.getAndSet(false) ? Math.min(nanos, FULL_SOCKET_RETRY_NANOS) : nanos;
        if (watchSockets) {
            // To Netty, 0 means no limit.
            return loop.run(limit == Timers.NEVER ? 0 : limit) > 0;
        }
        LockSupport.parkNanos(limit);
        // A polling caller learns in this way of the sockets that it does not read by itself.
        return loop.runNow() > 0;
    }

    @Override
    public void wake() {
        loop.execute(() -> {});
        LockSupport.unpark(thread);
    }

    /** Closes every socket and frees its UDP port. For the progress thread. */
    void closeAllSockets() {
        sockets.forEach(socket -> closings.add(new Closing(socket, new CompletableFuture<>())));
        closeWaitingSockets();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The loop below waits for the end.
    public void close() {
        closeAllSockets();
        loop.shutdownGracefully(0, 0, TimeUnit.SECONDS);
        while (!loop.isTerminated()) {
            loop.runNow();
        }
    }

    private void closeWaitingSockets() {
        for (Closing closing = closings.poll(); closing != null; closing = closings.poll()) {
            if (sockets.contains(closing.socket)) {
                NettySocket.closeChannel(closing.socket.channel());
                // A closed channel holds its UDP port until the selector next runs.
                loop.runNow();
                sockets.remove(closing.socket);
            }
            closing.done.complete(true);
        }
    }
}
