package io.jrxe.pool;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A numbered, reference-counted object. Its owner holds one reference, and so does each object that depends on it. It
 * is cleaned up when the last is dropped. Packets hold no references, because each looks its objects up again.
 */
public abstract class VerbsObject {
    private final List<VerbsObject> parents = new ArrayList<>(0);
    private @Nullable Pool<?> pool;
    private int number;
    private int references;
    private boolean destroyed;

    final void assignNumber(Pool<?> owner, int assigned) {
        pool = owner;
        number = assigned;
        references = 1;
    }

    public final int number() {
        return number;
    }

    /** Whether its owner has destroyed it. Its pool then no longer finds it. */
    public final boolean isDestroyed() {
        return destroyed;
    }

    public final boolean hasDependants() {
        return dependants() > 0;
    }

    /** An object that depends on it twice counts twice. */
    public final int dependants() {
        return references - (destroyed ? 0 : 1);
    }

    public final boolean dependsOn(VerbsObject parent) {
        return parents.contains(parent);
    }

    /** Keeps {@code parent} alive until this object is cleaned up or calls {@link #release}. */
    public final void retain(VerbsObject parent) {
        if (parent.destroyed) {
            throw new IllegalStateException(parent + " is closed.");
        }
        parent.references++;
        parents.add(parent);
    }

    public final void release(VerbsObject parent) {
        if (parents.remove(parent)) {
            parent.dropReference();
        }
    }

    /** Drops the owner's reference. Doing so again is harmless. */
    public final void destroy() {
        if (!destroyed) {
            destroyed = true;
            dropReference();
        }
    }

    /** Runs once, while the parents are still alive. */
    protected void cleanUp() {}

    private void dropReference() {
        if (--references == 0) {
            cleanUp();
            Objects.requireNonNull(pool).remove(this);
            while (!parents.isEmpty()) {
                parents.removeLast().dropReference();
            }
        }
    }

    @Override
    public final String toString() {
        return pool == null ? "a new element" : "%s 0x%06x".formatted(pool.kind(), number);
    }
}
