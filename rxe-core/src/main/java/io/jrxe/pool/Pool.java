package io.jrxe.pool;

import io.jrxe.verbs.VerbsException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The objects of one kind, by number (rxe: rxe_pool.c). Numbers are assigned cyclically, so none is reused soon. A
 * number whose table slot is taken is skipped, so finding an object is a single load.
 */
public final class Pool<E extends VerbsObject> {
    private static final int NOT_FIXED = -1;

    private final String kind;
    private final int lowest;
    private final int numbers;
    private final int limit;
    private final int startOffset;
    private @Nullable VerbsObject[] table = new VerbsObject[8];
    private long numbersTried;
    private int size;
    private int fixedNext = NOT_FIXED;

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

    /** How many objects have not been cleaned up. */
    public int size() {
        return size;
    }

    /** Assigns the object a number, and gives it its owner's reference. */
    public <S extends E> S add(S object) {
        create(_ -> object);
        return object;
    }

    /** As {@link #add}, for an object whose constructor needs its number. */
    public E create(IntFunction<E> constructor) {
        if (size == limit) {
            throw new VerbsException(
                    VerbsException.Reason.NO_RESOURCES,
                    "Cannot create another %s: the device holds at most %d. Close some first.".formatted(kind, limit));
        }
        if (2 * size == table.length) {
            grow();
        }
        int number = fixedNext;
        fixedNext = NOT_FIXED;
        while (number == NOT_FIXED || table[slot(number)] != null) {
            number = lowest + (int) ((startOffset + numbersTried++) % numbers);
        }
        E object = constructor.apply(number);
        table[slot(number)] = object;
        size++;
        object.assignNumber(this, number);
        return object;
    }

    /** Moves the cycle on, so that this number is the next to be tried. */
    public void skipTo(int number) {
        numbersTried += Math.floorMod(number - lowest - startOffset - numbersTried, numbers);
    }

    /** Gives the next object this number, which may lie outside the pool's range, if its slot is free. */
    public void fixNext(int number) {
        fixedNext = number;
    }

    /** The object with this number, or null if there is none or it is destroyed. */
    @SuppressWarnings("unchecked") // Only create() fills the table.
    public @Nullable E find(int number) {
        VerbsObject object = table[slot(number)];
        return object != null && object.number() == number && !object.isDestroyed() ? (E) object : null;
    }

    /** False if no object ever had this number. A packet for it is then a mistake, and not just late. */
    public boolean mayHaveAssigned(int number) {
        int offset = number - lowest;
        return offset >= 0 && offset < numbers && Math.floorMod(offset - startOffset, numbers) < numbersTried;
    }

    /** A snapshot of the objects that are not destroyed. */
    public List<E> live() {
        List<E> live = new ArrayList<>();
        for (VerbsObject slot : table) {
            E object = slot == null ? null : find(slot.number());
            if (object != null) {
                live.add(object);
            }
        }
        return live;
    }

    void remove(VerbsObject object) {
        table[slot(object.number())] = null;
        size--;
    }

    private int slot(int number) {
        return number & (table.length - 1);
    }

    /** Doubles the table. Numbers that differ in their low bits still differ with one more bit, so none collide. */
    private void grow() {
        @Nullable VerbsObject[] old = table;
        table = new VerbsObject[2 * old.length];
        for (VerbsObject object : old) {
            if (object != null) {
                table[slot(object.number())] = object;
            }
        }
    }
}
