package io.jrxe.daemon.client;

import io.jrxe.daemon.linux.Errno;
import org.jspecify.annotations.Nullable;

/** Counts what an open file holds, or what the whole daemon does, against each {@link Limit}. */
public final class Quota {
    private final int[] held = new int[Limit.values().length];
    private final @Nullable Quota whole;

    private Quota(@Nullable Quota whole) {
        this.whole = whole;
    }

    public static Quota ofDaemon() {
        return new Quota(null);
    }

    public Quota forFile() {
        return new Quota(this);
    }

    public int held(Limit limit) {
        return held[limit.ordinal()];
    }

    private int maximum(Limit limit) {
        return whole == null ? Limit.FILES_AT_THE_LIMIT * limit.perFile() : limit.perFile();
    }

    public boolean hasRoom(Limit limit) {
        return held(limit) < maximum(limit) && (whole == null || whole.hasRoom(limit));
    }

    /** Throws unless there is room for one more. */
    public void checkRoom(Limit limit) {
        if (held(limit) >= maximum(limit)) {
            throw new Errno(
                    Errno.ENOMEM,
                    "%s holds at most %d %s. Release some first."
                            .formatted(whole == null ? "The daemon" : "An open file", maximum(limit), limit.things()));
        }
        if (whole != null) {
            whole.checkRoom(limit);
        }
    }

    /** Counts more, or fewer if {@code count} is negative. The caller has checked for room. */
    public void add(Limit limit, int count) {
        held[limit.ordinal()] += count;
        if (whole != null) {
            whole.add(limit, count);
        }
    }
}
