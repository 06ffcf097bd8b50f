package io.jrxe.verbs;

/** Reusable room for completions, from {@link CompletionQueue#newBatch}. The next poll overwrites its content. */
public interface CompletionBatch extends Iterable<WorkCompletion> {
    /** Returns how many completions the last poll gave. */
    int size();

    /** Returns one of them, oldest first. */
    WorkCompletion get(int index);
}
