package io.jrxe.runtime;

import io.jrxe.cm.LocalDevice;
import io.jrxe.config.FaultPlan;
import io.jrxe.engine.Engine;
import io.jrxe.host.LocalAddresses;
import io.jrxe.link.Link;
import io.jrxe.link.faults.ActivePlan;
import io.jrxe.link.faults.FaultTable;
import io.jrxe.link.faults.FaultTarget;
import io.jrxe.memory.MemoryFault;
import io.jrxe.memory.StorageSync;
import io.jrxe.observe.Cause;
import io.jrxe.port.Port;
import io.jrxe.port.PortTable;
import io.jrxe.port.TxQueue;
import io.jrxe.time.Timer;
import io.jrxe.time.Timers;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Flow;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a handle calls to reach the engine. Every call stands between {@link #enter} and {@link #exit}, which nest. The
 * outermost exit sends what the call has made due, unless the {@link ProgressPolicy} has deferred that.
 */
public final class DeviceRuntime {
    private static final long DISCONNECT_TIMEOUT_NANOS = 5_000_000_000L;

    private final DeviceConfig config;
    private final Link link;
    private final DeviceLock lock;
    private final CallbackQueue callbacks;
    private final Timers timers = new Timers();
    private final FaultTable faults = new FaultTable(timers);
    private final PortTable ports;
    private final Engine engine;
    private final ProgressPolicy policy;
    private final GuardedEngine guarded;
    private final YieldPolicy yields = new YieldPolicy();
    private @Nullable Cause failure;

    public DeviceRuntime(DeviceConfig config, int maxReadDepth) {
        LocalAddresses addresses = config.addresses();
        this.config = config;
        this.link = config.link();
        this.ports = new PortTable(this::newPort);
        this.lock = new DeviceLock(config);
        this.callbacks = lock.callbacks();
        var device = new LocalDevice(config.options().guid(), maxReadDepth, addresses::gids, addresses::mtu);
        this.engine = new Engine(
                config.options(),
                device,
                timers,
                ports,
                this::startSync,
                callbacks::report,
                new LinkPeers(addresses, link));
        if (!link.isSimulated()) {
            engine.cm().watchPeers(addresses);
        }
        this.policy = new ProgressPolicy(link::isCallerDriven, engine.recovery().allowsDeferredPosts());
        this.guarded = new GuardedEngine(lock, link, engine, policy);
    }

    private Port newPort() {
        TxQueue queue = link.newTxQueue();
        return new Port(queue, faults.around(queue));
    }

    /** The timer is for use under the lock. */
    public Timer newTimer(Runnable action) {
        return timers.newTimer(action);
    }

    /** Puts a plan into force for the flows of one owner, unless the device has closed. */
    public void setFaults(int owner, FaultPlan plan, long seed, FaultTarget target) {
        runIfOpen(() -> install(owner, new ActivePlan(plan, seed, timers.now(), null), target));
    }

    /** As {@link #setFaults(int, FaultPlan, long, FaultTarget)}, with the counts and times that the plan has. */
    public void setFaults(int owner, ActivePlan plan, FaultTarget target) {
        runIfOpen(() -> install(owner, plan, target));
    }

    private void install(int owner, ActivePlan plan, FaultTarget target) {
        engine.dropPacketsFor(faults::isPortDown);
        faults.setPlan(owner, plan, target);
    }

    /** For use under the lock. */
    public FaultTable faults() {
        return faults;
    }

    /** Makes every later call that creates an object fail. Called under the lock. */
    public void failCreation(Cause cause) {
        failure = cause;
    }

    private void startSync(StorageSync sync, Consumer<@Nullable MemoryFault> done) {
        config.blockingWork().execute(() -> {
            MemoryFault fault = sync.run();
            guarded.onWorkFinished(() -> done.accept(fault));
        });
    }

    public void start() {
        link.reportDropsTo(engine.services().drops());
        link.start(new ProgressLoop(lock, guarded, policy, link));
    }

    /** For use under the lock. */
    public Engine engine() {
        return engine;
    }

    public boolean isClosed() {
        return lock.isClosed();
    }

    public void checkOpen() {
        lock.checkOpen();
    }

    /** Reads something under the lock, even after the device has closed. */
    public <T> T inspect(Supplier<T> reader) {
        return lock.inspect(reader);
    }

    /** Runs an action under the lock, even after the device has closed. It sends nothing, and runs no callback. */
    public void runEvenIfClosed(Runnable action) {
        lock.inspect(() -> {
            action.run();
            return action;
        });
    }

    public Map<String, Long> counters() {
        return inspect(() -> engine.services().counters().snapshot());
    }

    /** The counters of every QP, by its number. */
    public Map<Integer, Map<String, Long>> qpCounters() {
        return inspect(() -> {
            Map<Integer, Map<String, Long>> byNumber = new TreeMap<>();
            engine.pools()
                    .qps
                    .live()
                    .forEach(qp -> byNumber.put(qp.number(), qp.counters().snapshot()));
            return byNumber;
        });
    }

    /** Takes the lock, or throws if the device has closed. */
    public void enter() {
        if (!lock.lockIfOpen()) {
            lock.checkOpen();
        }
    }

    /** Sends what the call has made due, releases the lock, and runs callbacks. */
    public void exit() {
        try {
            if (lock.isOutermost()) {
                if (ports.takeSendRequest()) {
                    guarded.flush();
                }
                wakeThreadIfNeeded();
            }
        } finally {
            lock.unlock();
        }
    }

    private void wakeThreadIfNeeded() {
        if (!lock.isClosed() && policy.wakesThread(guarded.deadline())) {
            link.wake();
        }
    }

    /** Returns the result of an action that runs under the lock, at the present time. */
    public <T extends @Nullable Object> T call(Supplier<T> action) {
        enter();
        try {
            guarded.readClock();
            return action.get();
        } finally {
            exit();
        }
    }

    public void run(Runnable action) {
        if (!runIfOpen(action)) {
            lock.checkOpen();
        }
    }

    /** Runs an action as {@link #call} does unless the device has closed, and returns whether it did. */
    public boolean runIfOpen(Runnable action) {
        if (!lock.lockIfOpen()) {
            return false;
        }
        try {
            guarded.readClock();
            action.run();
            return true;
        } finally {
            exit();
        }
    }

    /** Makes a "QP" or the like under the lock, unless the fault plan fails this call. */
    public <T> T create(String what, Supplier<T> constructor) {
        return call(() -> {
            if (failure != null) {
                throw new VerbsException(
                        VerbsException.Reason.IO,
                        "Cannot create the %s: device %s has failed. %s Close it, and open another."
                                .formatted(what, config.name(), failure.explain()));
            }
            faults.beforeCreate(Flow.NO_OWNER, what);
            return constructor.get();
        });
    }

    /** Has an action run once the lock is released. */
    public void later(Runnable action) {
        callbacks.add(action);
    }

    /** Sends what is due or deferred now, having entered, because the call is about to discard or block it. */
    public void flush() {
        guarded.flush();
    }

    /** Throws if the fault plan fails this post. */
    public void beforePost() {
        faults.beforePost(Flow.NO_OWNER);
    }

    /** Tells, having entered, of send requests that were queued on a QP with this many packets in flight. */
    public void afterPost(long bytes, long packetsInFlight) {
        switch (policy.onPost(bytes, packetsInFlight)) {
            case FLUSH -> guarded.flush();
            case DEFER -> ports.takeSendRequest();
        }
    }

    /**
     * Does the progress thread's work for a caller that has found a CQ empty, if the link allows that and the lock is
     * free. Called without having entered.
     *
     * @param mayRepeat whether the caller is likely to poll again soon
     */
    public void pollLink(boolean mayRepeat) {
        if (link.isCallerDriven() && lock.tryLockIfOpen()) {
            boolean isIdle;
            try {
                isIdle = pollOnce(mayRepeat) == 0;
            } finally {
                exit();
            }
            if (isIdle && mayRepeat) {
                yieldIfDue();
            }
        } else {
            config.waiter().yieldCore();
        }
        lock.checkOpen();
    }

    /** Returns how many datagrams it has received. */
    private int pollOnce(boolean mayRepeat) {
        guarded.flush();
        int datagrams = guarded.receive();
        policy.onPoll(timers.now(), mayRepeat);
        // The ACK of a message leaves before the program sees it, and perhaps stops or exits.
        guarded.flush();
        if (datagrams > 0) {
            yields.onWork();
        }
        return datagrams;
    }

    /** Returns for how long other pollers have had the core. */
    private long yieldIfDue() {
        long now = link.nanoTime();
        if (!yields.onIdle(now)) {
            return 0;
        }
        policy.onYield();
        config.waiter().yieldCore();
        long end = link.nanoTime();
        return yields.onYielded(now, end) ? end - now : 0;
    }

    /**
     * Called without the lock when a poll returns nothing. Returns whether time passes if the caller goes on polling.
     */
    public boolean afterEmptyPoll() {
        return !callbacks.isRunningHere() && config.waiter().afterEmptyPoll();
    }

    /** Called without the lock by a poll that has completions to return. It releases the lock after each read. */
    public void spinIfWriteIsDue() {
        if (!policy.pollMaySpin() || !lock.inspect(policy::startsPollSpin)) {
            return;
        }
        long until = link.nanoTime() + ProgressPolicy.SPIN_NANOS;
        while (!readOnceInSpin(until) && afterEmptyPoll()) {
            Thread.onSpinWait();
        }
    }

    /** Returns whether the spin is over. */
    private boolean readOnceInSpin(long until) {
        if (!lock.tryLockIfOpen()) {
            config.waiter().yieldCore();
            return link.nanoTime() >= until;
        }
        try {
            guarded.receive();
            guarded.flush();
            return policy.endsPollSpin(link.nanoTime() >= until);
        } finally {
            exit();
        }
    }

    /** Tells, having entered, that the caller will wait for an event instead of polling. */
    public void stopPolling() {
        policy.onCallerWaits();
        guarded.flush();
        wakeThreadIfNeeded();
    }

    public Condition newCondition() {
        return lock.newCondition();
    }

    /** Wakes those that {@link #await} a condition. Called under the lock. */
    public void signalAll(Condition condition) {
        config.waiter().signalAll(condition);
    }

    /** Called without the lock after a call that takes no time, so that a simulation ends a busy loop of such calls. */
    public void afterZeroWait() {
        if (link.isSimulated() && !callbacks.isRunningHere() && !lock.isHeld()) {
            config.waiter().afterZeroWait();
        }
    }

    public boolean isInCallback() {
        return callbacks.isRunningHere();
    }

    /** Waits, having entered, until {@code ready} holds or the time is up, and returns whether it holds. */
    public boolean await(Condition condition, BooleanSupplier ready, Duration timeout) {
        if (ready.getAsBoolean()) {
            return true;
        }
        long nanos = Math.clamp(TimeUnit.NANOSECONDS.convert(timeout), 0, Timers.NEVER / 4);
        if (nanos > 0 && callbacks.isRunningHere()) {
            throw new IllegalStateException("A callback of device " + config.name()
                    + " must not wait, since the device waits for it. Poll instead.");
        }
        long deadline = link.nanoTime() + nanos;
        if (spinsUntil(ready, nanos)) {
            return true;
        }
        stopPolling();
        lock.checkOpen();
        if (callbacks.hasWork()) {
            link.wake();
        }
        for (long left = deadline - link.nanoTime(); !ready.getAsBoolean(); left = deadline - link.nanoTime()) {
            if (left <= 0) {
                return false;
            }
            lock.await(condition, left);
        }
        return true;
    }

    /** Polls for a short while in place of a wait, and returns whether {@code ready} has come to hold. */
    private boolean spinsUntil(BooleanSupplier ready, long nanos) {
        long start = link.nanoTime();
        if (nanos == 0
                || !yields.allowsWaitSpin(start)
                || !lock.isOutermost()
                || Thread.currentThread().isInterrupted()
                || !policy.startsWaitSpin(start)) {
            return false;
        }
        long until = start + ProgressPolicy.SPIN_NANOS;
        boolean isReady;
        do {
            boolean isIdle = pollOnce(/* mayRepeat= */ true) == 0;
            isReady = ready.getAsBoolean();
            if (!isReady) {
                until += releaseBriefly(isIdle);
                isReady = ready.getAsBoolean();
            }
        } while (!isReady && link.nanoTime() < Math.min(until, start + nanos));
        policy.onWaitSpinEnd(isReady);
        return isReady;
    }

    /** Lets callbacks and other threads run, between two polls of a wait. Returns as {@link #yieldIfDue}. */
    private long releaseBriefly(boolean isIdle) {
        long yieldedNanos = 0;
        try {
            exit();
            if (lock.isWanted()) {
                config.waiter().yieldCore();
            } else if (isIdle) {
                yieldedNanos = yieldIfDue();
            }
            afterEmptyPoll();
        } finally {
            lock.relock();
        }
        lock.checkOpen();
        return yieldedNanos;
    }

    /** Disconnects every peer without reporting an event here. */
    public void disconnectPeers() {
        runIfOpen(() -> {
            startDisconnecting();
            awaitQueuedDreqs();
            engine.cm().releaseQueuedDreqs();
            guarded.flushAll();
            releaseDelayedPackets();
        });
    }

    private void startDisconnecting() {
        guarded.flush();
        engine.cm().shutDown();
    }

    /** Only a device with many connections to one peer has any. A callback must not wait, so it sends them at once. */
    private void awaitQueuedDreqs() {
        long deadline = link.nanoTime() + DISCONNECT_TIMEOUT_NANOS;
        Condition never = lock.newCondition();
        while (engine.cm().hasQueuedDreqs()
                && link.nanoTime() < deadline
                && lock.isOutermost()
                && !callbacks.isRunningHere()
                && !Thread.currentThread().isInterrupted()) {
            await(never, () -> !engine.cm().hasQueuedDreqs(), Duration.ofMillis(1));
        }
    }

    /** Those that a fault plan delays stand for packets on the wire, which outlive their sender. */
    private void releaseDelayedPackets() {
        if (!lock.isClosed()) {
            faults.releaseDelayed(link::sendLastAfter);
        }
    }

    /**
     * Refuses all further calls and tells no peer, as if the process were killed. See {@link DeviceLock#close(String)}.
     */
    public void abort(String state) {
        runIfOpen(() -> {
            releaseDelayedPackets();
            lock.close(state);
        });
    }

    /** Destroys every object, disconnects the peers, and refuses all further calls. */
    public void close() {
        runIfOpen(() -> {
            try {
                guarded.flush();
                // The QPs go first, so that their last ACKs leave before the DREQs, and their other packets not at all.
                engine.pools().destroyAll();
                startDisconnecting();
                awaitQueuedDreqs();
                // The lock may have been released meanwhile.
                engine.pools().destroyAll();
                startDisconnecting();
                engine.cm().releaseQueuedDreqs();
                guarded.flushAll();
                releaseDelayedPackets();
            } finally {
                lock.close();
            }
        });
    }
}
