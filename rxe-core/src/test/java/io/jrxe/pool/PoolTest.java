package io.jrxe.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.verbs.VerbsException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PoolTest {
    private final List<VerbsObject> cleaned = new ArrayList<>();
    private final Pool<Thing> pool = new Pool<>("THING", 16, 16 + 127, 32, new SplittableRandom(3));

    private final class Thing extends VerbsObject {
        @Override
        protected void cleanUp() {
            cleaned.add(this);
        }
    }

    @Test
    void aParentIsCleanedUpOnceAfterItsLastDependant() {
        Thing parent = pool.add(new Thing());
        Thing child = pool.add(new Thing());
        assertThat(parent.hasDependants()).isFalse();
        child.retain(parent);
        child.retain(parent);
        assertThat(List.of(parent.hasDependants(), child.dependsOn(parent), parent.dependsOn(child)))
                .containsExactly(true, true, false);
        parent.destroy();
        parent.destroy();
        child.release(parent);
        parent.release(child);

        assertThat(parent.hasDependants()).isTrue();
        assertThat(pool.find(parent.number()))
                .as("a destroyed object is never found")
                .isNull();
        assertThat(pool.live()).containsExactly(child);
        assertThat(pool.size()).isEqualTo(2);
        assertThatThrownBy(() -> child.retain(parent)).hasMessage("THING 0x%06x is closed.", parent.number());
        child.destroy();
        assertThat(cleaned).containsExactly(child, parent);
        assertThat(parent.hasDependants()).isFalse();
        assertThat(pool.size()).isZero();
    }

    @Test
    void everyNumberIsUsedBeforeOneIsReused() {
        Set<Integer> numbers = new HashSet<>();
        for (int i = 0; i < 128; i++) {
            Thing thing = pool.add(new Thing());
            numbers.add(thing.number());
            assertThat(IntStream.range(0, 200).filter(pool::mayHaveAssigned))
                    .containsExactlyInAnyOrderElementsOf(numbers);
            thing.destroy();
        }
        assertThat(numbers)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(16, 144).boxed().toList());
    }

    @Test
    void theCycleSkipsToAnyNumber() {
        for (int number : new int[] {143, 16, 90, 89}) {
            pool.skipTo(number);
            assertThat(pool.add(new Thing()).number()).isEqualTo(number);
        }
    }

    @Test
    void eachNumberFindsItsOwnObjectThroughGrowthAndChurn() {
        var random = new SplittableRandom(1);
        List<Thing> live = new ArrayList<>();
        for (int step = 0; step < 2000; step++) {
            if (live.size() == 32 || (!live.isEmpty() && random.nextInt(5) < 2)) {
                live.remove(random.nextInt(live.size())).destroy();
            } else {
                live.add(pool.add(new Thing()));
            }
            assertThat(IntStream.range(0, 300).mapToObj(pool::find).filter(Objects::nonNull))
                    .containsExactlyInAnyOrderElementsOf(live);
        }
    }

    @Test
    void theLimitIsRefusedByName() {
        IntStream.range(0, 32).forEach(_ -> pool.add(new Thing()));
        assertThatThrownBy(() -> pool.add(new Thing()))
                .isInstanceOf(VerbsException.class)
                .hasMessageContaining("another THING: the device holds at most 32");
    }
}
