package io.jrxe.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TimersTest {
    @Test
    void timersFireOnceAtTheirLatestDeadlineAndInOrder() {
        var random = new SplittableRandom(1);
        var timers = new Timers();
        Map<Integer, Long> due = new HashMap<>();
        List<Long> fired = new ArrayList<>();
        List<Timer> all = IntStream.range(0, 50)
                .mapToObj(i -> timers.newTimer(() -> fired.add(Objects.requireNonNull(due.remove(i)))))
                .toList();
        for (int step = 0; step < 20_000; step++) {
            int i = random.nextInt(all.size());
            due.remove(i);
            switch (random.nextInt(6)) {
                case 0 -> all.get(i).cancel();
                case 1 -> all.get(i).dispose();
                default -> {
                    long delay = random.nextInt(200);
                    due.put(i, timers.now() + delay);
                    all.get(i).armAfter(delay);
                }
            }
            timers.advanceTo(timers.now() + random.nextInt(8));
            var expected = due.values().stream()
                    .filter(deadline -> deadline <= timers.now())
                    .sorted()
                    .toList();
            fired.clear();
            timers.fireDue(timers.now());
            assertThat(fired).isEqualTo(expected);
        }
    }
}
