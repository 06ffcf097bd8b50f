package io.jrxe.daemon.abi;

import io.jrxe.verbs.Access;
import java.util.EnumSet;
import java.util.Set;

/** Converts between {@link Access} and the bits of {@code enum ibv_access_flags}. */
public final class AccessBits {
    /** Linux ignores the bits from {@code IBV_ACCESS_OPTIONAL_FIRST} on, up to bit 29. */
    private static final int KNOWN_ACCESS = of(EnumSet.allOf(Access.class))
            | Ibv.IBV_ACCESS_ON_DEMAND
            | Ibv.IBV_ACCESS_HUGETLB
            | ((1 << 30) - Ibv.IBV_ACCESS_OPTIONAL_FIRST);

    private AccessBits() {}

    /** Returns its argument, or throws if that has a bit which Linux does not know. */
    public static int checkKnown(int bits) {
        if ((bits & ~KNOWN_ACCESS) != 0) {
            throw new IllegalArgumentException("The access flags 0x%x are unknown.".formatted(bits & ~KNOWN_ACCESS));
        }
        return bits;
    }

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
