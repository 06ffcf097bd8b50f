package io.jrxe.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.LogTopic;
import io.jrxe.config.Settings;
import io.jrxe.observe.Incident;
import io.jrxe.observe.Incident.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class IncidentLogTest {
    private static final long SECOND = 1_000_000_000;

    private final List<String> lines = new ArrayList<>();

    private IncidentLog log(LogTopic... topics) {
        return new IncidentLog(() -> "jrxe0", Set.of(topics), (level, line) -> lines.add(level + " " + line));
    }

    private static void writeOneOfEach(IncidentLog log) {
        for (Kind kind : Kind.values()) {
            log.write(new Incident(kind, 17, () -> "Something."), 0);
        }
    }

    @Test
    void byDefaultOnlyErrorsAndWarningsAreShown() {
        writeOneOfEach(log(Settings.builder().buildIsolated().log().toArray(LogTopic[]::new)));
        assertThat(lines)
                .containsExactly("ERROR jrxe0: QP 0x000011: Something.", "WARNING jrxe0: QP 0x000011: Something.");
    }

    @Test
    void eventsAreShownWhenAskedForAndNothingWhenOff() {
        writeOneOfEach(log());
        assertThat(lines).isEmpty();
        writeOneOfEach(log(LogTopic.EVENTS));
        assertThat(lines).hasSize(3).allMatch(line -> line.startsWith("INFO"));
    }

    @Test
    void aFloodIsCutToABurstAndThenOneASecondWithWhatWasLeftOutCounted() {
        IncidentLog log = log(LogTopic.ERRORS);
        var explained = new AtomicInteger();
        var incident = new Incident(Kind.ERROR, 0, () -> "Failure " + explained.incrementAndGet());

        for (int i = 0; i < 1000; i++) {
            log.write(incident, -5 * SECOND + i);
        }
        log.write(incident, -4 * SECOND);
        log.write(incident, -4 * SECOND);
        log.close();

        assertThat(lines)
                .hasSize(13)
                .endsWith(
                        "ERROR jrxe0: Failure 10",
                        "ERROR jrxe0: 990 more error messages were left out.",
                        "ERROR jrxe0: Failure 11",
                        "ERROR jrxe0: 1 more error messages were left out.");
    }
}
