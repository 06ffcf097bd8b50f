package io.jrxe.daemon.abi;

import io.jrxe.verbs.Access;
import java.util.EnumSet;
import java.util.Set;

/** Converts between {@link Access} and the bits of {@code enum ibv_access_flags}. */
public final class AccessBits {
    private AccessBits() {}

    private static int of(Access right) {
        return switch (right) {
            case LOCAL_WRITE -> 1;
            case REMOTE_WRITE -> 1 << 1;
            case REMOTE_READ -> 1 << 2;
            case REMOTE_ATOMIC -> 1 << 3;
            case WINDOW_BIND -> 1 << 4;
            case ZERO_BASED -> 1 << 5;
            case FLUSH_GLOBAL -> 1 << 8;
            case FLUSH_PERSISTENT -> 1 << 9;
        };
    }

    public static int of(Set<Access> rights) {
        int bits = 0;
        for (Access right : rights) {
            bits |= of(right);
        }
        return bits;
    }

    /** Other bits are ignored. */
    public static Set<Access> toSet(int bits) {
        Set<Access> rights = EnumSet.allOf(Access.class);
        rights.removeIf(right -> (bits & of(right)) == 0);
        return rights;
    }
}
