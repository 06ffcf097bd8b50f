package io.jrxe.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class YieldPolicyTest {
    private final YieldPolicy policy = new YieldPolicy();

    private long idleNanosBeforeYield() {
        policy.onWork();
        long now = 0;
        while (!policy.onIdle(now)) {
            now += 100;
        }
        return now;
    }

    @Test
    void yieldsComeSoonerWhileTheyLetOtherPollersRun() {
        assertThat(idleNanosBeforeYield()).isEqualTo(YieldPolicy.MAX_IDLE_NANOS);

        for (int i = 0; i < 20; i++) {
            policy.onYielded(10_000);
        }

        assertThat(idleNanosBeforeYield()).isZero();
    }

    @ParameterizedTest
    @ValueSource(longs = {300, 3_000_000})
    void aYieldThatFindsNobodyOrLosesATimeSliceEndsThat(long yieldNanos) {
        policy.onYielded(10_000);

        policy.onYielded(yieldNanos);

        assertThat(idleNanosBeforeYield()).isEqualTo(YieldPolicy.MAX_IDLE_NANOS);
    }
}
