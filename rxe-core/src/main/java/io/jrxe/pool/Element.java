package io.jrxe.pool;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A numbered object with counted references: its owner's, and one for each element that depends on it. It is cleaned
 * up once, when the last is dropped. Packets in flight hold none, because each looks its elements up afresh.
 */
public abstract class Element {
    private final List<Element> parents = new ArrayList<>(0);
    private @Nullable Pool<?> pool;
    private int index;
    private int references;
    private boolean retired;

    final void enter(Pool<?> home, int number) {
        pool = home;
        index = number;
        references = 1;
    }

    public final int index() {
        return index;
    }

    /** Whether its owner has let go. No look-up finds it any more. */
    public final boolean isRetired() {
        return retired;
    }

    public final boolean hasDependants() {
        return references > (retired ? 0 : 1);
    }

    public final boolean dependsOn(Element parent) {
        return parents.contains(parent);
    }

    /** Keeps {@code parent} alive until this is cleaned up, or lets go of it. */
    public final void hold(Element parent) {
        if (parent.retired) {
            throw new IllegalStateException(parent + " is closed.");
        }
        parent.references++;
        parents.add(parent);
    }

    public final void letGo(Element parent) {
        if (parents.remove(parent)) {
            parent.release();
        }
    }

    /** Drops the owner's reference. Doing so again is harmless. */
    public final void retire() {
        if (!retired) {
            retired = true;
            release();
        }
    }

    /** Runs once, while the parents are still alive. */
    protected void cleanUp() {}

    private void release() {
        if (--references == 0) {
            cleanUp();
            Objects.requireNonNull(pool).remove(this);
            while (!parents.isEmpty()) {
                parents.removeLast().release();
            }
        }
    }

    @Override
    public final String toString() {
        return pool == null ? "a new element" : "%s 0x%06x".formatted(pool.kind(), index);
    }
}
