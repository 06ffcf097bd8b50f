package io.jrxe.tools.perftest;

import io.jrxe.verbs.Access;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The operation that a test measures. */
enum Verb {
    SEND("Send"),
    WRITE("RDMA_Write", Access.REMOTE_WRITE),
    READ("RDMA_Read", Access.REMOTE_READ),
    ATOMIC("Atomic", Access.REMOTE_ATOMIC);

    private final String title;
    private final @Nullable Access access;

    Verb(String title) {
        this(title, null);
    }

    Verb(String title, @Nullable Access access) {
        this.title = title;
        this.access = access;
    }

    /** Returns the verb in a program's name, such as {@code ib_write_bw}. */
    static Verb of(String program) {
        return valueOf(
                program.substring("ib_".length(), program.lastIndexOf('_')).toUpperCase(Locale.ROOT));
    }

    String title() {
        return title;
    }

    Set<Access> remoteAccess() {
        return access == null ? Set.of() : Set.of(access);
    }

    /** Tells whether the data comes back in the response. */
    boolean isRdAtomic() {
        return this == READ || this == ATOMIC;
    }
}
