package io.jrxe.verbs;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;

/** An access right for registered memory ({@code enum ibv_access_flags}). Local reads need no right. */
public enum Access {
    /** Receives, READs and atomics may store their results here. */
    LOCAL_WRITE,
    /** Peers may WRITE. A region needs {@link #LOCAL_WRITE} too. */
    REMOTE_WRITE,
    /** Peers may READ. */
    REMOTE_READ,
    /** Peers may use atomics. A region needs {@link #LOCAL_WRITE} too, and memory outside the Java heap. */
    REMOTE_ATOMIC,
    /** Memory windows may be bound to the region. */
    WINDOW_BIND,
    /** The first byte has address 0. For regions and type 2 windows. */
    ZERO_BASED,
    /** Peers may FLUSH for global visibility. */
    FLUSH_GLOBAL,
    /** Peers may FLUSH for persistence, which writes a mapped file through to its storage. */
    FLUSH_PERSISTENT;

    static Set<Access> setOf(Access... rights) {
        Set<Access> set = EnumSet.noneOf(Access.class);
        Collections.addAll(set, rights);
        return set;
    }
}
