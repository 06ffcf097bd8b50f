package io.jrxe.workload;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.CmId;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Every open object of a run, with the objects that it uses. A close must fail with BUSY while an object is used. */
final class ObjectTracker {
    private final Harness harness;
    private final List<TrackedObject> open = new ArrayList<>();
    private final List<Snapshot> closedMemory = new ArrayList<>();

    private record TrackedObject(AutoCloseable object, List<Object> uses) {}

    private record Snapshot(MemorySegment memory, MemorySegment content) {}

    /** Marks a use that may or may not keep its object open, such as a window's of its region. */
    record OptionalUse(Object used) {}

    ObjectTracker(Harness harness) {
        this.harness = harness;
    }

    <T extends AutoCloseable> T create(Supplier<T> call, Object... uses) {
        return track(harness.retryInjectedFailures(call), uses);
    }

    <T extends AutoCloseable> T track(T object, Object... uses) {
        open.add(new TrackedObject(object, List.of(uses)));
        return object;
    }

    void closeEarly(CmId id) {
        id.close();
        open.removeIf(tracked -> tracked.object.equals(id));
    }

    /** Time passes between the closes, so that packets arrive and timers fire while only some objects are closed. */
    void closeInRandomOrder() {
        int maxPauseNanos = harness.random.pick(0, 3_000, 1_000_000);
        while (!open.isEmpty()) {
            int index = harness.random.between(0, open.size() - 1);
            if (tryClose(open.get(index).object)) {
                open.remove(index);
                harness.simulation.advance(Duration.ofNanos(harness.random.between(0, maxPauseNanos)));
            }
        }
    }

    private boolean tryClose(AutoCloseable object) {
        MemorySegment memory =
                object instanceof MemoryRegion region && region.access().contains(Access.LOCAL_WRITE)
                        ? region.memory()
                        : null;
        boolean used = isUsed(object);
        try {
            object.close();
            Check.that(!used, "%s closed while others use it.", object);
            if (harness.random.oneIn(4)) {
                object.close();
            }
        } catch (Exception e) {
            boolean busy = e instanceof VerbsException refusal && refusal.reason() == VerbsException.Reason.BUSY;
            if (!busy || !(used || isUsed(new OptionalUse(object)))) {
                throw new AssertionError("Closing " + object + " failed.", e);
            }
            harness.count("teardown.refused_as_busy");
            return false;
        }
        if (memory != null) {
            closedMemory.add(new Snapshot(memory, MemorySegment.ofArray(memory.toArray(ValueLayout.JAVA_BYTE))));
        }
        harness.count("teardown.closed");
        return true;
    }

    private boolean isUsed(Object object) {
        for (TrackedObject tracked : open) {
            if (tracked.uses.contains(object)) {
                return true;
            }
        }
        return false;
    }

    void checkClosedMemory() {
        for (Snapshot snapshot : closedMemory) {
            long at = snapshot.memory.mismatch(snapshot.content);
            Check.that(at < 0, "Byte %d of a region changed after the region was closed.", at);
        }
    }
}
