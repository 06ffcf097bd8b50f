package io.jrxe.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.IOException;
import java.nio.file.Files;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;

/** A search inside a jqwik property, which chooses the seed and the scenario's parameters. */
class FaultSearchPropertiesTest {
    @Property(tries = 20, seed = "1", shrinking = ShrinkingMode.OFF)
    void aBugThatNeedsSoManyLossesIsShrunkToAsMany(@ForAll int seed, @ForAll @IntRange(min = 1, max = 4) int losses)
            throws IOException {
        var search = new FaultSearch().seeds(seed, 100).faults(FaultSearchTest.LOSS);
        SearchFailure failure = catchThrowableOfType(
                SearchFailure.class,
                () -> search.run(simulation -> {
                    Node sender = Node.on(simulation.addDevice());
                    Node receiver = Node.on(simulation.addDevice());
                    sender.connect(simulation, receiver);
                    simulation
                            .spawn(() -> sender.write(receiver, Node.REGION_BYTES))
                            .join();
                    assertThat(simulation.counters().get("dropped")).isLessThan(losses);
                }));
        Files.delete(failure.capture().orElseThrow());

        assertThat(failure.plan().orElseThrow().rules()).hasSize(losses);
    }
}
