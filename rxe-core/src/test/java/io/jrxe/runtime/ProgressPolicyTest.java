package io.jrxe.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.link.Progress;
import io.jrxe.time.Timers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When the policy spins, and that it stops where spinning does not pay. */
class ProgressPolicyTest {
    private final ProgressPolicy policy = new ProgressPolicy(() -> true, true);
    private long now;

    /** Posts and polls in each round, and returns how many of those polls spun. */
    private int pollSpinsIn(int rounds, int writesPerPost, boolean arrivesInTime) {
        int spins = 0;
        for (int round = 0; round < rounds; round++) {
            policy.onPost(8, 0);
            boolean spun = policy.startsPollSpin();
            if (spun && !arrivesInTime) {
                assertThat(policy.endsPollSpin(true)).isTrue();
            }
            policy.onOneSidedRequests(writesPerPost, now);
            if (spun && arrivesInTime) {
                assertThat(policy.endsPollSpin(false)).isTrue();
            }
            assertThat(policy.startsPollSpin()).as("a second poll spins").isFalse();
            spins += spun ? 1 : 0;
        }
        return spins;
    }

    /** Returns how many of the thread's waits were spins, when each iteration finds this many datagrams. */
    private int threadSpinsIn(int iterations, int datagrams, long gapNanos) {
        int spins = 0;
        for (int i = 0; i < iterations; i++) {
            policy.onIterationStart(now);
            spins += policy.onIterationEnd(now, datagrams, Timers.NEVER) == Progress.Wait.SPIN ? 1 : 0;
            now += gapNanos;
        }
        return spins;
    }

    @Test
    void pollsSpinOnlyOnceAPingPongIsEstablished() {
        assertThat(pollSpinsIn(4, 1, true)).isZero();
        pollSpinsIn(100, 1, true);
        assertThat(pollSpinsIn(100, 1, true)).isEqualTo(100);
    }

    @Test
    void otherTrafficDelaysNoPoll() {
        assertThat(pollSpinsIn(100, 0, true)).isZero();
        assertThat(pollSpinsIn(100, 2, true)).isZero();
    }

    @Test
    void theEndOfAPingPongCostsOneSpin() {
        pollSpinsIn(100, 1, true);
        assertThat(pollSpinsIn(100, 0, false)).isOne();
    }

    @Test
    void aPollDoesNotSpinForAWriteThatHasArrived() {
        pollSpinsIn(100, 1, true);
        policy.onPost(8, 0);
        policy.onOneSidedRequests(1, now);
        assertThat(policy.startsPollSpin()).isFalse();
    }

    @Test
    void aSlowPeerIsRarelySpunFor() {
        assertThat(pollSpinsIn(10_000, 1, false)).isBetween(1, 50);
    }

    @Test
    void theThreadSpinsWithinAStreamAndStopsSoonAfterIt() {
        assertThat(threadSpinsIn(100, 16, 10_000)).isEqualTo(100);
        assertThat(threadSpinsIn(100, 1, 10_000)).isLessThan(5);
    }

    @Test
    void theThreadNeverSpinsBetweenARequestAndItsReply() {
        assertThat(threadSpinsIn(100, 2, 10_000)).isZero();
    }

    @Test
    void theThreadRarelySpinsBetweenBurstsThatAreFarApart() {
        assertThat(threadSpinsIn(10_000, 16, 1_000_000)).isBetween(1, 50);
    }

    @Test
    void theThreadStopsReadingOnlyWhileACallerPollsInALoop() {
        for (int poll = 0; poll < 100; poll++) {
            policy.onPoll(0, true);
        }
        assertThat(policy.onIterationEnd(0, 0, Timers.NEVER)).isEqualTo(Progress.Wait.PARK_UNWATCHED);
        policy.onCallerWaits();
        assertThat(policy.wakesThread(Timers.NEVER)).isTrue();
        assertThat(policy.onIterationEnd(0, 0, Timers.NEVER)).isEqualTo(Progress.Wait.PARK);
    }

    @Test
    void aLinkThatCallersCannotDriveNeitherDefersNorSpins() {
        var plain = new ProgressPolicy(() -> false, true);
        for (int i = 0; i < 20; i++) {
            plain.onOneSidedRequests(1, 0);
            assertThat(plain.onPost(8, 100)).isEqualTo(ProgressPolicy.Send.FLUSH);
            assertThat(plain.startsPollSpin()).isFalse();
            assertThat(plain.onIterationEnd(0, 64, Timers.NEVER)).isEqualTo(Progress.Wait.PARK);
        }
    }

    @ParameterizedTest
    @CsvSource({"true, DEFER", "false, FLUSH"})
    void aStreamOfSmallPostsIsDeferredUnlessRecoveryIsStrict(boolean mayDefer, ProgressPolicy.Send expected) {
        var streaming = new ProgressPolicy(() -> true, mayDefer);
        assertThat(streaming.onPost(8, 10)).isEqualTo(ProgressPolicy.Send.FLUSH);
        streaming.onFlush();
        streaming.onIterationEnd(0, 1, Timers.NEVER);
        assertThat(streaming.onPost(8, 10)).isEqualTo(expected);
        assertThat(streaming.onPost(1 << 20, 10)).isEqualTo(ProgressPolicy.Send.FLUSH);
    }

    @Test
    void aCallerThatYieldsBetweenItsPollsKeepsTheSockets() {
        policy.onPoll(now, true);
        assertThat(policy.onIterationEnd(now, 0, Timers.NEVER)).isEqualTo(Progress.Wait.PARK);

        policy.onYield();

        assertThat(policy.onIterationEnd(now, 0, Timers.NEVER)).isEqualTo(Progress.Wait.PARK_UNWATCHED);
    }
}
