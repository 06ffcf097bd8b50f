package io.jrxe.device;

import io.jrxe.queue.Cqe;
import io.jrxe.queue.Ring;
import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.WorkCompletion;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.StringJoiner;

final class RxeCompletionBatch implements CompletionBatch {
    private final Ring<Cqe> completions;

    RxeCompletionBatch(int capacity) {
        this.completions = new Ring<>(capacity, Cqe::new);
    }

    /** Empties a batch that a caller has passed in. */
    static RxeCompletionBatch emptied(CompletionBatch batch) {
        if (!(batch instanceof RxeCompletionBatch ours)) {
            throw new IllegalArgumentException(
                    "Cannot poll into " + batch + ": a batch must come from CompletionQueue.newBatch.");
        }
        ours.completions.clear();
        return ours;
    }

    int fillFrom(Ring<Cqe> source, int limit) {
        while (!source.isEmpty() && !completions.isFull() && size() < limit) {
            completions.append().copyFrom(source.removeFirst());
        }
        return size();
    }

    @Override
    public int size() {
        return completions.size();
    }

    @Override
    public WorkCompletion get(int index) {
        return completions.get(index);
    }

    @Override
    public Iterator<WorkCompletion> iterator() {
        return new Iterator<>() {
            private int next;

            @Override
            public boolean hasNext() {
                return next < size();
            }

            @Override
            public WorkCompletion next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return get(next++);
            }
        };
    }

    @Override
    public String toString() {
        var text = new StringJoiner(" ").add("A batch of " + size() + " completions.");
        forEach(completion -> text.add(completion.explain()));
        return text.toString();
    }
}
