package io.jrxe.tools.perftest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.SplittableRandom;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MeasuringTest {
    private static final long SECOND = 1_000_000_000;

    @Test
    void aTimedRunCountsOnlyWhatEndsBetweenItsMargins() {
        Schedule schedule = Schedule.timed(4, 1);
        schedule.start(10 * SECOND);
        schedule.sample(1000, 11 * SECOND - 1);
        schedule.sample(30, 11 * SECOND);
        schedule.sample(70, 13 * SECOND - 1);
        schedule.sample(1000, 13 * SECOND);

        assertThat(schedule.messagesPerSecond()).isEqualTo(50);
    }

    @Test
    void aCountedRunLastsFromItsStartToItsLastMessage() {
        Schedule schedule = Schedule.counted(10);
        schedule.start(SECOND);
        schedule.start(2 * SECOND);
        schedule.sample(10, 6 * SECOND);

        assertThat(schedule.messagesPerSecond()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"SEND, 1.0", "WRITE, 1.0", "READ, 2.0", "ATOMIC, 2.0"})
    void onlyTwoSidedLatencyIsHalfARoundTrip(Verb verb, double micros) {
        var roundTripNanos = new Histogram(3);
        roundTripNanos.recordValue(2000);

        assertThat(new LatencyResult(8, verb, Schedule.counted(5), roundTripNanos).micros(50))
                .isEqualTo(micros);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 100})
    void thePeakIsTheBestOfAllRunsOfMessages(int moderation) {
        var random = new SplittableRandom(moderation);
        int messages = 300;
        var peak = new PeakRate(messages);
        long[] posted = new long[messages];
        double best = 0;
        for (int last = 0; last < messages; last++) {
            posted[last] = (last == 0 ? SECOND : posted[last - 1]) + random.nextInt(1, 1000);
            peak.posted(last, posted[last]);
            if ((last + 1) % moderation == 0) {
                long completed = posted[last] + random.nextInt(2000, 5000);
                peak.completed(last, completed);
                for (int first = 0; first <= last; first++) {
                    best = Math.max(best, (last - first + 1) * 1e9 / (completed - posted[first]));
                }
            }
        }

        assertThat(peak.messagesPerSecond()).isCloseTo(best, within(1e-3));
    }
}
