package io.jrxe.link.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LingeringTest {
    private final Lingering lingering = new Lingering();

    private long spinsIn(int sleeps, int packetsBeforeEach, boolean findsWork) {
        return IntStream.range(0, sleeps)
                .filter(_ -> {
                    lingering.onPackets(packetsBeforeEach);
                    boolean spins = lingering.isWorthTrying();
                    if (spins) {
                        lingering.onTried(findsWork);
                    }
                    return spins;
                })
                .count();
    }

    @Test
    void aConversationIsNeverSpunFor() {
        assertThat(spinsIn(1000, 2, true)).isZero();
    }

    @Test
    void spinningLastsAsLongAsTheStream() {
        assertThat(spinsIn(1000, 16, true)).isEqualTo(1000);
        assertThat(spinsIn(1000, 1, true)).isEqualTo(3);
    }

    @Test
    void fruitlessSpinningBecomesRareAndResumesOnceItPays() {
        assertThat(spinsIn(10_000, 16, false)).isLessThan(50);
        assertThat(spinsIn(1000, 16, true)).isGreaterThan(700);
    }
}
