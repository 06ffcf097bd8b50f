package io.jrxe.runtime;

import io.jrxe.engine.Engine;
import io.jrxe.link.Link;
import io.jrxe.observe.Counter;
import io.jrxe.port.PortTable;
import io.jrxe.port.TxQueue;
import io.jrxe.time.Timers;
import io.jrxe.wire.Datagram;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/**
 * The one way in which packets and timers reach the engine, whichever thread holds the lock. An exception here is a
 * bug that leaves the engine half updated, so it stops the device and never reaches an unrelated caller.
 */
final class GuardedEngine {
    /** Bounds on what one thread sends before it releases the lock. */
    private static final int QUEUES_PER_FLUSH = 4;

    private static final int BURSTS_PER_QUEUE = 256;

    /** Timers wait until the sockets are empty, but under a flood for no more batches than this. */
    private static final int BATCHES_BEFORE_TIMERS = 64;

    /** A socket that stays full gives no event, and the link must be able to give up on it. */
    private static final long FULL_SOCKET_NANOS = 5_000_000;

    private final DeviceLock lock;
    private final Link link;
    private final Engine engine;
    private final Timers timers;
    private final PortTable ports;
    private final ProgressPolicy policy;
    private final Consumer<Datagram> receiver = this::onDatagram;
    private final Queue<Runnable> finishedWork = new ConcurrentLinkedQueue<>();
    private int datagramsInBatch;
    private int oneSidedInBatch;
    private int batchesWithoutTimers;
    private boolean moreToReceive;
    private boolean moreToSend;

    GuardedEngine(DeviceLock lock, Link link, Engine engine, ProgressPolicy policy) {
        this.lock = lock;
        this.link = link;
        this.engine = engine;
        this.timers = engine.services().timers();
        this.ports = engine.services().ports();
        this.policy = policy;
    }

    /** Gives the engine the present time, and returns it. */
    long readClock() {
        timers.advanceTo(link.nanoTime());
        return timers.now();
    }

    /**
     * Takes a batch from the link, and returns how many datagrams it had. Timers fire only as of a time at which the
     * sockets were found empty, so that a pause of this process is never taken for the peer's silence.
     */
    int receive() {

        datagramsInBatch = 0;
        oneSidedInBatch = 0;
        if (lock.isClosed()) {
            return 0;
        }
        try {
            long now = readClock();
            for (Runnable work = finishedWork.poll(); work != null; work = finishedWork.poll()) {
                work.run();
            }
            moreToReceive = link.receive(receiver);
            if (oneSidedInBatch > 0) {
                policy.onOneSidedRequests(oneSidedInBatch, now);
            }
            if (!moreToReceive || ++batchesWithoutTimers == BATCHES_BEFORE_TIMERS) {
                batchesWithoutTimers = 0;
                timers.fireDue(now);
            }
        } catch (RuntimeException | Error e) {
            lock.closeAfter(e);
        }
        return datagramsInBatch;
    }

    private void onDatagram(Datagram datagram) {
        datagramsInBatch++;
        if (engine.receive(datagram)) {
            oneSidedInBatch++;
        }
    }

    /** Whether the last {@link #receive} may have left datagrams unread. */
    boolean hasMoreToReceive() {
        return moreToReceive;
    }

    /** Sends what is due on every port, within bounds. */
    void flush() {
        if (lock.isClosed() || !ports.hasUnsent()) {
            return;
        }
        try {
            readClock();
            policy.onFlush();
            moreToSend = true;
            for (int round = 0; round < QUEUES_PER_FLUSH && moreToSend; round++) {
                sendOnEveryPort(/* isLast= */ false);
                moreToSend = ports.canSendMore();
            }
            ports.takeSendRequest();
        } catch (RuntimeException | Error e) {
            lock.closeAfter(e);
        }
    }

    private void sendOnEveryPort(boolean isLast) {
        for (int i = 0; i < ports.size(); i++) {
            ports.get(i).fill(BURSTS_PER_QUEUE);
            TxQueue queue = ports.get(i).queue();
            if (queue.size() == 0) {
                continue;
            }
            if (isLast) {
                link.sendLast(queue);
            } else {
                link.send(queue);
            }
            engine.services().counters().add(Counter.SEND_ERR, queue.takeFailures());
        }
    }

    /** Sends all that is due, unless a socket is full, because no later flush will come. */
    void flushAll() {
        if (lock.isClosed()) {
            return;
        }
        try {
            readClock();
            do {
                sendOnEveryPort(/* isLast= */ true);
            } while (ports.canSendMore());
        } catch (RuntimeException | Error e) {
            lock.closeAfter(e);
        }
    }

    /** Has the next {@link #receive} give the engine the result of work that ran without the lock. For any thread. */
    void onWorkFinished(Runnable result) {
        finishedWork.add(result);
        link.wake();
    }

    /** When a timer or the rest of a flush is next due. Deferred packets do not count. */
    long deadline() {
        if (moreToSend && ports.canSendMore()) {
            return timers.now();
        }
        return Math.min(timers.nextDeadline(), ports.hasQueued() ? timers.now() + FULL_SOCKET_NANOS : Timers.NEVER);
    }
}
