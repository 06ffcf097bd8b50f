package io.jrxe.abi.verbs;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.verbs.Access;
import java.util.EnumSet;
import java.util.Set;

/** {@code enum ibv_access_flags}. */
final class IbvAccessFlags {
    /** Hints that a device may ignore. */
    private static final int OPTIONAL = C.IBV_ACCESS_HUGETLB | C.IBV_ACCESS_OPTIONAL_RANGE;

    private IbvAccessFlags() {}

    static Set<Access> of(long flags) {
        if ((flags & C.IBV_ACCESS_ON_DEMAND) != 0) {
            throw ErrnoException.unsupported("on-demand paging");
        }
        Set<Access> rights = EnumSet.noneOf(Access.class);
        for (Access right : Access.values()) {
            if ((flags & flag(right)) != 0) {
                rights.add(right);
            }
        }
        if ((flags & ~(flags(rights) | OPTIONAL)) != 0) {
            throw ErrnoException.invalid("0x" + Long.toHexString(flags) + " has bits that are no access flags.");
        }
        return rights;
    }

    static int flags(Set<Access> rights) {
        int flags = 0;
        for (Access right : rights) {
            flags |= flag(right);
        }
        return flags;
    }

    private static int flag(Access right) {
        return switch (right) {
            case LOCAL_WRITE -> C.IBV_ACCESS_LOCAL_WRITE;
            case REMOTE_WRITE -> C.IBV_ACCESS_REMOTE_WRITE;
            case REMOTE_READ -> C.IBV_ACCESS_REMOTE_READ;
            case REMOTE_ATOMIC -> C.IBV_ACCESS_REMOTE_ATOMIC;
            case WINDOW_BIND -> C.IBV_ACCESS_MW_BIND;
            case ZERO_BASED -> C.IBV_ACCESS_ZERO_BASED;
            case FLUSH_GLOBAL -> C.Flush.IBV_ACCESS_FLUSH_GLOBAL;
            case FLUSH_PERSISTENT -> C.Flush.IBV_ACCESS_FLUSH_PERSISTENT;
        };
    }
}
