package io.jrxe.memory;

import io.jrxe.observe.Cause;

/** A key, range or right is wrong, or the memory is gone. It ends as an error completion, and never reaches a user. */
public final class MemoryFault extends Exception {
    private static final long serialVersionUID = 1L;

    private final transient Cause why;

    MemoryFault(Cause why) {
        super(null, null, false, false);
        this.why = why;
    }

    static MemoryFault gone(int key, Backing.GoneException how) {
        return new MemoryFault(Cause.of(
                "The memory of key 0x%x is gone: %s. Close a region before its memory.",
                key, String.valueOf(how.getMessage())));
    }

    public Cause why() {
        return why;
    }
}
