package io.jrxe.pool;

import io.jrxe.verbs.VerbsException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * The elements of one kind. Numbers are given out in a cycle, so none is reused soon, and one whose slot in the table
 * is taken is skipped, so a look-up is a single load.
 */
public final class Pool<E extends Element> {
    private final String kind;
    private final int lowest;
    private final int numbers;
    private final int limit;
    private final int startOffset;
    private @Nullable Element[] table = new Element[8];
    private long numbersTried;
    private int size;

    /** The range of numbers must be at least four times {@code limit}, so that a free slot always has a number. */
    public Pool(String kind, int lowest, int highest, int limit, SplittableRandom random) {
        this.kind = kind;
        this.lowest = lowest;
        this.numbers = highest - lowest + 1;
        this.limit = limit;
        this.startOffset = random.nextInt(numbers);
    }

    public String kind() {
        return kind;
    }

    /** How many elements have not been cleaned up. */
    public int size() {
        return size;
    }

    /** Numbers the element, and gives it its owner's reference. */
    public E add(E element) {
        if (size == limit) {
            throw new VerbsException(
                    VerbsException.Reason.NO_RESOURCES,
                    "Cannot create another %s: the device holds at most %d. Close some first.".formatted(kind, limit));
        }
        if (2 * size == table.length) {
            grow();
        }
        int index;
        do {
            index = lowest + (int) ((startOffset + numbersTried++) % numbers);
        } while (table[slot(index)] != null);
        table[slot(index)] = element;
        size++;
        element.enter(this, index);
        return element;
    }

    /** The element with this number, unless there is none or it is retired. */
    @SuppressWarnings("unchecked") // Only add() fills the table.
    public @Nullable E find(int index) {
        Element element = table[slot(index)];
        return element != null && element.index() == index && !element.isRetired() ? (E) element : null;
    }

    /** False if no element ever had this number, so that a packet for it is a mistake and not a straggler. */
    public boolean mayHaveIssued(int index) {
        int offset = index - lowest;
        return offset >= 0 && offset < numbers && Math.floorMod(offset - startOffset, numbers) < numbersTried;
    }

    /** A snapshot of the elements that are not retired. */
    public List<E> live() {
        List<E> live = new ArrayList<>();
        for (Element slot : table) {
            E element = slot == null ? null : find(slot.index());
            if (element != null) {
                live.add(element);
            }
        }
        return live;
    }

    void remove(Element element) {
        table[slot(element.index())] = null;
        size--;
    }

    private int slot(int index) {
        return index & (table.length - 1);
    }

    /** Numbers that differ in their low bits still do with one bit more, so nothing collides. */
    private void grow() {
        @Nullable Element[] old = table;
        table = new Element[2 * old.length];
        for (Element element : old) {
            if (element != null) {
                table[slot(element.index())] = element;
            }
        }
    }
}
