package io.jrxe.monitor;

import io.jrxe.config.LogTopic;
import io.jrxe.observe.Incident;
import java.lang.System.Logger.Level;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Writes a device's incidents to the {@link System.Logger} {@code io.jrxe}, at a rate that a peer cannot raise. */
public final class IncidentLog {
    private final Supplier<String> heading;
    private final Set<LogTopic> topics;
    private final BiConsumer<Level, String> output;
    private final Map<Incident.Kind, RateLimit> limits = new EnumMap<>(Incident.Kind.class);

    /** {@code heading} gives the start of each line. */
    public IncidentLog(Supplier<String> heading, Set<LogTopic> topics) {
        this(heading, topics, (level, line) -> System.getLogger("io.jrxe").log(level, line));
    }

    IncidentLog(Supplier<String> heading, Set<LogTopic> topics, BiConsumer<Level, String> output) {
        this.heading = heading;
        this.topics = topics;
        this.output = output;
        for (Incident.Kind kind : Incident.Kind.values()) {
            limits.put(kind, level(kind) == Level.INFO ? new RateLimit(200, 50) : new RateLimit(10, 1));
        }
    }

    private static Level level(Incident.Kind kind) {
        return switch (kind) {
            case STATE_CHANGE, RETRANSMISSION -> Level.INFO;
            case WARNING -> Level.WARNING;
            case ERROR -> Level.ERROR;
        };
    }

    public void write(Incident incident, long nowNanos) {
        Level level = level(incident.kind());
        RateLimit limit = Objects.requireNonNull(limits.get(incident.kind()));
        if (!topics.contains(level == Level.INFO ? LogTopic.EVENTS : LogTopic.ERRORS) || !limit.admit(nowNanos)) {
            return;
        }
        logSuppressedCount(incident.kind(), limit);
        String text = incident.cause().explain();
        String qp = "QP 0x%06x".formatted(incident.qpNumber());
        boolean namesItself = incident.qpNumber() == 0 || text.contains(qp);
        output.accept(level, heading.get() + ": " + (namesItself ? text : qp + ": " + text));
    }

    private void logSuppressedCount(Incident.Kind kind, RateLimit limit) {
        long skipped = limit.takeSuppressedCount();
        if (skipped > 0) {
            String what = kind.name().toLowerCase(Locale.ROOT).replace('_', ' ');
            output.accept(
                    level(kind), "%s: %d more %s messages were left out.".formatted(heading.get(), skipped, what));
        }
    }

    public void close() {
        limits.forEach(this::logSuppressedCount);
    }
}
