package io.jrxe.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class YieldPolicyTest {
    private static final long TO_NOBODY = 300;
    private static final long TO_A_POLLER = 10_000;
    private static final long TO_A_COMPILER = 3_000_000;

    private final YieldPolicy policy = new YieldPolicy();
    private long now;

    /** Polls in vain until the policy yields, and returns how long that took. */
    private long pollAndYield(long yieldNanos) {
        long start = now;
        while (!policy.onIdle(now)) {
            now += 100;
        }
        long idle = now - start;
        policy.onYielded(now, now + yieldNanos);
        now += yieldNanos;
        return idle;
    }

    @Test
    void yieldsComeAtOnceWhileTheyLetOtherPollersRun() {
        assertThat(pollAndYield(TO_A_POLLER)).isEqualTo(YieldPolicy.MAX_IDLE_NANOS);
        policy.onWork();

        assertThat(pollAndYield(TO_A_POLLER)).isZero();
        assertThat(policy.allowsWaitSpin(now)).isTrue();
    }

    @Test
    void theyComeEverLaterWhileTheyFindNobody() {
        pollAndYield(TO_A_POLLER);

        assertThat(LongStream.generate(() -> pollAndYield(TO_NOBODY)).limit(100).toArray())
                .isSorted()
                .startsWith(0)
                .endsWith(YieldPolicy.MAX_IDLE_NANOS);
    }

    @Test
    void anAnswerThatNeededNoYieldKeepsTheCore() {
        pollAndYield(TO_A_POLLER);
        pollAndYield(TO_NOBODY);
        policy.onWork();

        assertThat(policy.onIdle(now)).isFalse();
        policy.onWork();

        assertThat(pollAndYield(TO_NOBODY)).isEqualTo(YieldPolicy.MAX_IDLE_NANOS);
    }

    @Test
    void aLostTimeSliceMakesWaitsBlockForAWhile() {
        pollAndYield(TO_A_POLLER);
        pollAndYield(TO_A_COMPILER);

        assertThat(policy.allowsWaitSpin(now)).isFalse();
        assertThat(policy.allowsWaitSpin(now + YieldPolicy.BLOCKING_NANOS)).isTrue();
        assertThat(pollAndYield(TO_NOBODY)).isEqualTo(YieldPolicy.MAX_IDLE_NANOS);
    }
}
