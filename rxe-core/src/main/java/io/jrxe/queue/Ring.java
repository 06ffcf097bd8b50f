package io.jrxe.queue;

import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A bounded queue of reusable slots. Slots are made when first needed, so a deep queue costs only what it has held,
 * and one in steady use allocates nothing.
 */
public final class Ring<T> {
    private final Supplier<T> newSlot;
    private @Nullable Object[] slots = new Object[1];
    private int capacity;
    private int head;
    private int size;

    public Ring(int capacity, Supplier<T> newSlot) {
        this.capacity = capacity;
        this.newSlot = newSlot;
    }

    public int capacity() {
        return capacity;
    }

    /** Changes the capacity, which must not fall below the size. */
    public void resize(int newCapacity) {
        capacity = newCapacity;
    }

    public int size() {
        return size;
    }

    public boolean isEmpty() {
        return size == 0;
    }

    public boolean isFull() {
        return size == capacity;
    }

    /** Adds a slot, which still has its old content. The ring must not be full. */
    public T append() {
        if (size == slots.length) {
            grow();
        }
        int at = (head + size++) & (slots.length - 1);
        if (slots[at] == null) {
            slots[at] = newSlot.get();
        }
        return get(size - 1);
    }

    /** The slot at this index, where 0 is the oldest. */
    @SuppressWarnings("unchecked") // Only append() fills the slots.
    public T get(int index) {
        return (T) Objects.requireNonNull(slots[(head + Objects.checkIndex(index, size)) & (slots.length - 1)]);
    }

    /** Removes the oldest slot, which stays readable until the next {@link #append}. */
    public T removeFirst() {
        T first = get(0);
        head = (head + 1) & (slots.length - 1);
        size--;
        return first;
    }

    public void clear() {
        size = 0;
    }

    private void grow() {
        @Nullable Object[] larger = new Object[2 * slots.length];
        for (int i = 0; i < size; i++) {
            larger[i] = get(i);
        }
        slots = larger;
        head = 0;
    }
}
