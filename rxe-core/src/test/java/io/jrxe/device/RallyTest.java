package io.jrxe.device;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RallyTest {
    private final Rally rally = new Rally();
    private long requests;

    /** Posts and polls in each round, and returns how many of those polls waited. */
    private int waitsIn(int rounds, int answersToEach, boolean answeredInTime) {
        int waits = 0;
        for (int round = 0; round < rounds; round++) {
            rally.onPost(requests);
            if (rally.startsWaiting(requests)) {
                waits++;
                rally.onWaited(answeredInTime ? requests + answersToEach : requests);
            }
            assertThat(rally.startsWaiting(requests)).as("a second poll waits").isFalse();
            requests += answersToEach;
        }
        return waits;
    }

    @Test
    void pollsWaitOnceEightPostsInARowWereAnswered() {
        assertThat(waitsIn(8, 1, true)).isZero();
        assertThat(waitsIn(100, 1, true)).isEqualTo(100);
    }

    @Test
    void otherTrafficDelaysNoPoll() {
        assertThat(waitsIn(100, 0, true)).isZero();
        assertThat(waitsIn(100, 2, true)).isZero();
    }

    @Test
    void theEndOfARallyCostsOneWait() {
        waitsIn(100, 1, true);
        assertThat(waitsIn(100, 0, false)).isOne();
    }

    @Test
    void anAnswerThatHasComeIsNotWaitedFor() {
        waitsIn(100, 1, true);
        rally.onPost(requests);
        assertThat(rally.startsWaiting(requests + 1)).isFalse();
    }

    @Test
    void aSlowPeerIsRarelyWaitedFor() {
        assertThat(waitsIn(10_000, 1, false)).isBetween(1, 50);
    }
}
