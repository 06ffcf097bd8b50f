package io.jrxe.device;

import io.jrxe.engine.Engine;
import io.jrxe.link.Link;
import io.jrxe.link.Progress;
import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.observe.Incident;
import io.jrxe.port.Port;
import io.jrxe.port.PortTable;
import io.jrxe.port.TxQueue;
import io.jrxe.queue.Ring;
import io.jrxe.time.Timers;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Datagram;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The lock of a device, and the work that whoever holds it does: receiving, firing timers and sending. Every call
 * into the engine stands between {@link #enter} and {@link #exit}, which nest.
 */
final class DeviceRuntime implements Progress {
    /** Bounds on one thread's work before it lets go of the lock. */
    private static final int OUTBOXES_PER_FLUSH = 4;

    private static final int TURNS_PER_OUTBOX = 256;
    /** Timers wait until the sockets are empty, but under a flood for no more batches than this. */
    private static final int BATCHES_BEFORE_TIMERS = 64;

    private final ReentrantLock lock = new ReentrantLock();
    private final String name;
    private final Link link;
    private final CallerWaiter waiting;
    private final Engine engine;
    private final Timers timers;
    private final PortTable ports;
    private final CallbackQueue callbacks;
    private final Polling polling;
    private final Rally rally = new Rally();
    private final Consumer<Datagram> receiver = this::onDatagram;
    private final List<Condition> awaited = new ArrayList<>();

    /** When the link's thread will next take a turn of its own accord. */
    private long nextTurnAt;

    private int datagramsInBatch;
    private int batchesWithoutTimers;
    private volatile boolean closed;
    private @Nullable Throwable brokenBy;

    DeviceRuntime(DeviceConfig parts) {
        this.name = parts.name();
        this.link = parts.link();
        this.waiting = parts.waiting();
        this.callbacks = new CallbackQueue(lock, parts.incidents());
        this.timers = new Timers();
        this.ports = new PortTable(() -> {
            TxQueue queue = link.newTxQueue();
            return new Port(queue, parts.faults().around(queue, timers));
        });
        this.engine = new Engine(parts.options(), timers, ports, callbacks::report, parts.network()::isVacant);
        this.polling = new Polling(link, engine);
    }

    Engine engine() {
        return engine;
    }

    boolean isHeld() {
        return lock.isHeldByCurrentThread();
    }

    boolean isClosed() {
        return closed;
    }

    void checkOpen() {
        if (closed) {
            throw new IllegalStateException(
                    brokenBy == null
                            ? "Device " + name + " is closed."
                            : "Device " + name
                                    + " has stopped after an internal error. Close it, and please report this.",
                    brokenBy);
        }
    }

    /** Reads something under the lock, even after the device has closed. */
    <T> T inspect(Supplier<T> reader) {
        lock.lock();
        try {
            return reader.get();
        } finally {
            lock.unlock();
        }
    }

    void enter() {
        if (!enterIfOpen()) {
            checkOpen();
        }
    }

    /** For closing things, which is harmless once the device has closed. */
    boolean enterIfOpen() {
        lock.lock();
        if (closed) {
            lock.unlock();
            return false;
        }
        return true;
    }

    /** Sends what is due, unlocks, and runs callbacks. */
    void exit() {
        try {
            if (lock.getHoldCount() == 1) {
                flush();
            }
        } finally {
            exitWithoutSending();
        }
    }

    /** For a call that makes nothing due, so that what is being gathered stays. */
    void exitWithoutSending() {
        boolean runCallbacks = lock.getHoldCount() == 1 && callbacks.claim();
        lock.unlock();
        if (runCallbacks) {
            callbacks.run();
        }
    }

    /** Exits after a post. A small one may wait for more, if its QP has packets in flight. */
    void exitAfterPost(long bytes, long packetsInFlight) {
        rally.onPost(engine.oneSidedRequests());
        if (polling.gathers(bytes, packetsInFlight)) {
            exitWithoutSending();
        } else {
            exit();
        }
    }

    /** Runs an action between {@link #enter} and {@link #exit}, at the present time. */
    void run(Runnable action) {
        var _ = call(() -> {
            action.run();
            return true;
        });
    }

    <T extends @Nullable Object> T call(Supplier<T> action) {
        enter();
        try {
            readClock();
            return action.get();
        } finally {
            exit();
        }
    }

    /** Has an action run once the lock is released. */
    void later(Runnable action) {
        callbacks.add(action);
    }

    Condition newCondition() {
        return lock.newCondition();
    }

    private long readClock() {
        timers.advanceTo(link.nanoTime());
        return timers.now();
    }

    /** Sends what is due, and sees to it that the link's thread does whatever is left, in time. */
    void flush() {
        if (closed) {
            return;
        }
        if (ports.hasUnsent()) {
            send();
        }
        wakeThreadIfLate();
    }

    private void wakeThreadIfLate() {
        long due = nextDeadline();
        if (due < nextTurnAt && !polling.isStandingDown()) {
            nextTurnAt = due;
            link.wake();
        }
    }

    /** Sends what is due, within bounds. */
    void send() {
        readClock();
        polling.onSend();
        for (int round = 0; round < OUTBOXES_PER_FLUSH; round++) {
            for (int i = 0; i < ports.size(); i++) {
                TxQueue queue = ports.get(i).queue();
                ports.get(i).fill(TURNS_PER_OUTBOX);
                if (queue.size() > 0) {
                    link.send(queue);
                    engine.services().counters().add(Counter.SEND_ERR, queue.takeFailures());
                }
            }
            if (!canSendMore()) {
                return;
            }
        }
    }

    private boolean canSendMore() {
        return ports.canSendMore();
    }

    private long nextDeadline() {
        return canSendMore() ? timers.now() : timers.nextDeadline();
    }

    /** Reads a batch, and fires the timers due by {@code socketsReadAt} if nothing more waits. Returns whether it may. */
    private boolean receive(long socketsReadAt) {
        datagramsInBatch = 0;
        boolean more = link.receive(receiver);
        if (!more || ++batchesWithoutTimers == BATCHES_BEFORE_TIMERS) {
            batchesWithoutTimers = 0;
            timers.fireDue(socketsReadAt);
        }
        return more;
    }

    private void onDatagram(Datagram datagram) {
        datagramsInBatch++;
        engine.receive(datagram);
    }

    @Override
    public long turn(long socketsReadAt) {
        if (polling.keepsStandingDown()) {
            return link.nanoTime() + Polling.NAP_NANOS;
        }
        if (!enterIfOpen()) {
            return Timers.NEVER;
        }
        try {
            long now = readClock();
            boolean more = receive(socketsReadAt);
            send();
            nextTurnAt = polling.review(now) ? now + Polling.NAP_NANOS : more ? now : nextDeadline();
            return nextTurnAt;
        } catch (RuntimeException | Error e) {
            breakDown(e);
            return Timers.NEVER;
        } finally {
            exitWithoutSending();
        }
    }

    @Override
    public boolean isStandingDown() {
        return polling.isStandingDown();
    }

    /**
     * Does the link's work for a caller that found {@code completions} empty, if that is possible and the lock is free.
     *
     * @param counts whether this poll suggests that the caller will poll again soon
     */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    void pollLink(Ring<?> completions, boolean counts) {
        checkOpen();
        if (link.isSimulated()) {
            return;
        }
        if (!link.isCallerDriven() || !lock.tryLock()) {
            // The thread that has the work to do may be waiting for this very core.
            Thread.yield();
            return;
        }
        try {
            if (!closed) {
                long now = readClock();
                if (ports.hasUnsent()) {
                    send();
                }
                receive(now);
                polling.onPoll(now, counts);
                if (completions.isEmpty() || !polling.holdsAcknowledgement(datagramsInBatch)) {
                    flush();
                }
            }
        } finally {
            exitWithoutSending();
        }
    }

    /** For a poll that has entered and has completions to return. */
    void receiveAnswerOfRally() {
        if (link.isCallerDriven() && rally.startsWaiting(engine.oneSidedRequests())) {
            long until = readClock() + Rally.PATIENCE_NANOS;
            do {
                receive(timers.now());
                flush();
            } while (!rally.isAnswered(engine.oneSidedRequests()) && readClock() < until);
            rally.onWaited(engine.oneSidedRequests());
        }
    }

    void afterEmptyPoll() {
        if (!isHeld() && !callbacks.isRunningHere()) {
            waiting.afterEmptyPoll();
        }
    }

    /** The caller is about to wait for something, so the link's thread must read the sockets. */
    void stopPolling() {
        polling.stop();
    }

    /** Waits, having entered, until {@code ready} holds or the time is up, and returns whether it holds. */
    boolean await(Condition condition, BooleanSupplier ready, Duration timeout) {
        if (ready.getAsBoolean()) {
            return true;
        }
        long nanos = Math.clamp(TimeUnit.NANOSECONDS.convert(timeout), 0, Timers.NEVER / 4);
        if (nanos > 0 && callbacks.isRunningHere()) {
            throw new IllegalStateException(
                    "A callback of device " + name + " must not wait, since the device waits for it. Poll instead.");
        }
        stopPolling();
        flush();
        if (callbacks.hasWork()) {
            link.wake();
        }
        long deadline = link.nanoTime() + nanos;
        awaited.add(condition);
        try {
            for (long left = nanos; !ready.getAsBoolean(); left = deadline - link.nanoTime()) {
                if (left <= 0) {
                    return false;
                }
                waiting.await(lock, condition, left);
                checkOpen();
            }
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new VerbsException(
                    VerbsException.Reason.INTERRUPTED, "Interrupted while waiting on device " + name + ".", e);
        } finally {
            awaited.remove(condition);
        }
    }

    /** Refuses all further calls, and wakes every waiter. Called having entered. */
    void shut() {
        closed = true;
        awaited.forEach(Condition::signalAll);
    }

    /** A bug of ours must not look like a silent peer. */
    private void breakDown(Throwable error) {
        brokenBy = error;
        callbacks.report(new Incident(
                Incident.Kind.ERROR,
                0,
                Cause.of(
                        "Device %s has stopped after an internal error: %s %s",
                        name, error, List.of(error.getStackTrace()))));
        shut();
    }
}
