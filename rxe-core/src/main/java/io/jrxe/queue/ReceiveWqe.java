package io.jrxe.queue;

import io.jrxe.memory.Entries;

/** A posted receive. */
public final class ReceiveWqe {
    public final Entries entries = new Entries();
    public long id;

    public void copyFrom(ReceiveWqe other) {
        id = other.id;
        entries.copyFrom(other.entries);
    }
}
