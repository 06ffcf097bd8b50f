package io.jrxe.memory;

import io.jrxe.verbs.Access;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;

/** Sets of {@link Access} as bit masks, which the data path can test and copy without allocating. */
public final class AccessFlags {
    public static final int NONE = 0;
    public static final int LOCAL_WRITE = of(Access.LOCAL_WRITE);

    private static final Access[] ALL = Access.values();

    private AccessFlags() {}

    public static int of(Access right) {
        return 1 << right.ordinal();
    }

    public static int of(Set<Access> rights) {
        int mask = NONE;
        for (Access right : ALL) {
            if (rights.contains(right)) {
                mask |= of(right);
            }
        }
        return mask;
    }

    public static boolean has(int mask, Access right) {
        return (mask & of(right)) != 0;
    }

    public static Set<Access> toSet(int mask) {
        Set<Access> rights = EnumSet.allOf(Access.class);
        rights.removeIf(right -> !has(mask, right));
        return Collections.unmodifiableSet(rights);
    }

    /** Whether these flags let a peer change memory. Such an MR needs LOCAL_WRITE too (Linux: ib_check_mr_access). */
    static boolean allowRemoteWrites(int mask) {
        return has(mask, Access.REMOTE_WRITE) || has(mask, Access.REMOTE_ATOMIC);
    }
}
