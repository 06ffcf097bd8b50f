package io.jrxe.cm;

import io.jrxe.wire.cm.CmMessage;
import java.util.Arrays;

/** How many CM messages of each kind have passed (Linux: cm_counter_group_names). */
public final class MadCounters {
    /** The names, in lower case, follow {@code cm_} in sysfs. */
    public enum Group {
        TX_MSGS,
        TX_RETRIES,
        RX_MSGS,
        RX_DUPLICATES
    }

    private final long[][] values = new long[Group.values().length][CmMessage.Kind.values().length];

    void count(Group group, CmMessage message) {
        values[group.ordinal()][message.kind().ordinal()]++;
    }

    public long get(Group group, CmMessage.Kind kind) {
        return values[group.ordinal()][kind.ordinal()];
    }

    public long total(Group group) {
        return Arrays.stream(values[group.ordinal()]).sum();
    }
}
