package io.jrxe.monitor;

import io.jrxe.config.LogTopic;
import io.jrxe.observe.Drop;
import io.jrxe.observe.Incident;
import java.lang.System.Logger.Level;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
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
    private final Set<Drop> loggedDrops = Collections.synchronizedSet(EnumSet.noneOf(Drop.class));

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
            case STATE_CHANGE, RETRANSMISSION, ROUTINE_DROP -> Level.INFO;
            case WARNING -> Level.WARNING;
            case ERROR -> Level.ERROR;
        };
    }

    public void write(Incident incident, long nowNanos) {
        Level level = level(incident.kind());
        RateLimit limit = Objects.requireNonNull(limits.get(incident.kind()));
        if (!topics.contains(level == Level.INFO ? LogTopic.EVENTS : LogTopic.ERRORS)
                || !admits(incident, limit, nowNanos)) {
            return;
        }
        logSuppressedCount(incident.kind(), limit);
        String text = incident.cause().explain();
        String qp = "QP 0x%06x".formatted(incident.qpNumber());
        boolean namesItself = incident.qpNumber() == 0 || text.contains(qp);
        output.accept(level, heading.get() + ": " + (namesItself ? text : qp + ": " + text));
    }

    /** The first drop of a kind is always logged. A later one is logged only if it shows another QP's mistake. */
    private boolean admits(Incident incident, RateLimit limit, long nowNanos) {
        Drop drop = incident.drop();
        if (drop == null) {
            return limit.admit(nowNanos);
        }
        return loggedDrops.add(drop)
                || (incident.qpNumber() != 0 && incident.kind() == Incident.Kind.WARNING && limit.admit(nowNanos));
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
