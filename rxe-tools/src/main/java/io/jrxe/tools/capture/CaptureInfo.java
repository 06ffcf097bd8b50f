package io.jrxe.tools.capture;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The format, duration and counters of a capture file. {@link CaptureReader} fills them in. */
public final class CaptureInfo {
    private final long[] counts = new long[CaptureCounter.values().length];
    private final Set<LinkType> links = EnumSet.noneOf(LinkType.class);
    String format = "";
    long startEpochNanos;
    long durationNanos;

    /** Whether a jrxe device seems to have written the file. It rebuilds the IP headers that its sockets hide. */
    boolean deviceCapture;

    /** Why the end of the file was not reached, as a clause. */
    @Nullable
    String damage;

    /** Another UDP port on which a packet with a right ICRC was seen, or 0. */
    int otherRocePort;

    CaptureInfo() {}

    void add(CaptureCounter counter, long amount) {
        counts[counter.ordinal()] += amount;
    }

    void addLinkType(LinkType link) {
        links.add(link);
    }

    public long count(CaptureCounter counter) {
        return counts[counter.ordinal()];
    }

    public String format() {
        return format;
    }

    public List<String> links() {
        return links.stream().map(LinkType::title).toList();
    }

    public long startEpochNanos() {
        return startEpochNanos;
    }

    public long durationNanos() {
        return durationNanos;
    }

    public @Nullable String damage() {
        return damage;
    }

    public int otherRocePort() {
        return otherRocePort;
    }
}
