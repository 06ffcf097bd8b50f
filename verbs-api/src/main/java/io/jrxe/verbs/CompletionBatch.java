package io.jrxe.verbs;

/** A reusable buffer of completions, from {@link CompletionQueue#newBatch}. Each poll overwrites its content. */
public interface CompletionBatch extends Iterable<WorkCompletion> {
    /** Returns the number of completions from the last poll. */
    int size();

    /** Returns the completion at {@code index}. The oldest has index 0. */
    WorkCompletion get(int index);
}
