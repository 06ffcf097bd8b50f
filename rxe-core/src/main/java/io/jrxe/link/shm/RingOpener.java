package io.jrxe.link.shm;

import io.jrxe.host.HostAddresses;
import io.jrxe.host.Rendezvous;
import io.jrxe.link.ProgressThread;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Opens ring files on threads of their own, because that waits for the peer and for the file system. */
final class RingOpener {
    private static final int MAX_PENDING = 8;

    /** @param rings null if there are none */
    record Result(AddressPair pair, @Nullable RingFile rings, boolean isPeerRemote) {}

    private final RingDirectory directory;
    private final int udpPort;
    private final Runnable onResult;
    private final Queue<Result> results = new ConcurrentLinkedQueue<>();
    private final Set<Thread> pending = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    RingOpener(RingDirectory directory, int udpPort, Runnable onResult) {
        this.directory = directory;
        this.udpPort = udpPort;
        this.onResult = onResult;
    }

    /**
     * Returns whether an attempt has started, in which case a result follows.
     *
     * @param creates whether to wait for the peer, instead of only looking whether it waits for us
     */
    boolean start(AddressPair pair, boolean creates) {
        if (pending.size() >= MAX_PENDING) {
            return false;
        }
        Thread thread = Thread.ofPlatform().name("jrxe-ring-opener").daemon().unstarted(() -> run(pair, creates));
        pending.add(thread);
        try {
            thread.start();
            return true;
        } catch (OutOfMemoryError _) {
            // The process may have no more threads, and UDP needs none.
            pending.remove(thread);
            return false;
        }
    }

    private void run(AddressPair pair, boolean creates) {
        try {
            InetAddress peer = pair.remote.address();
            boolean isRemote =
                    !HostAddresses.isLocal(peer) || Rendezvous.port(peer).isPresent();
            deliver(new Result(pair, isRemote ? null : open(pair, creates), isRemote));
        } finally {
            pending.remove(Thread.currentThread());
        }
    }

    private @Nullable RingFile open(AddressPair pair, boolean creates) {
        try {
            Path parent = directory.prepare();
            RingDirectory.checkRoom(parent, RingFile.BYTES);
            Path path = parent.resolve(RingDirectory.nameFor(pair.local, pair.remote, udpPort));
            return creates || Files.exists(path)
                    ? RingFile.open(path, RingDirectory.isFirst(pair.local, pair.remote), () -> closed)
                    : null;
        } catch (IOException _) {
            // The packets go on over UDP, and `jrxe doctor` says why.
            return null;
        }
    }

    private synchronized void deliver(Result result) {
        results.add(result);
        if (closed) {
            discardResults();
        } else {
            onResult.run();
        }
    }

    @Nullable
    Result takeResult() {
        return results.poll();
    }

    private void discardResults() {
        for (Result result = results.poll(); result != null; result = results.poll()) {
            if (result.rings != null) {
                result.rings.close();
            }
        }
    }

    /** Waits until the attempts have ended, so that they leave no file behind if the process exits next. */
    void close() {
        synchronized (this) {
            closed = true;
            discardResults();
        }
        pending.forEach(LockSupport::unpark);
        pending.forEach(ProgressThread::join);
    }
}
