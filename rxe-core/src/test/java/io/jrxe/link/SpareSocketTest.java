package io.jrxe.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.Gid;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SpareSocketTest {
    private static final long MILLISECOND = 1_000_000;

    private final List<Integer> closed = new ArrayList<>();
    private int opened;
    private long now;
    private final SpareSocket<Integer> spare = new SpareSocket<>(() -> ++opened, closed::add, () -> now);

    private void sendTo(int... hosts) {
        IntStream.of(hosts).forEach(host -> spare.onSent(Gid.of(0, host)));
    }

    private boolean isReplacedAfter(long millis) {
        now += millis * MILLISECOND;
        return spare.onFull();
    }

    @Test
    void aSocketThatOnePeerHasFilledIsWaitedFor() {
        sendTo(1, 1);
        assertThat(isReplacedAfter(0) || isReplacedAfter(1000)).isFalse();
    }

    @Test
    void aSocketThatDrainsIsWaitedFor() {
        for (int round = 0; round < 10; round++) {
            sendTo(1, 2);
            assertThat(isReplacedAfter(0) || isReplacedAfter(9)).isFalse();
        }
    }

    @Test
    void aSocketThatStaysFullIsLeftAloneUntilArpHasGivenUp() {
        sendTo(1, 2);
        assertThat(isReplacedAfter(0)).isFalse();
        assertThat(isReplacedAfter(10)).isTrue();
        assertThat(spare.current()).isEqualTo(1);
        assertThat(isReplacedAfter(0)).as("a spare that has sent nothing").isFalse();

        sendTo(3, 4);
        assertThat(isReplacedAfter(2000)).isTrue();
        assertThat(spare.current()).isEqualTo(2);
        now += 1000 * MILLISECOND;
        assertThat(spare.current()).isNull();
        assertThat(closed).containsExactly(1, 2);
    }
}
