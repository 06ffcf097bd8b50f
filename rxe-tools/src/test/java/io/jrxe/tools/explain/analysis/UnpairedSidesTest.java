package io.jrxe.tools.explain.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.capture.FrameTime;
import io.jrxe.verbs.Gid;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;

class UnpairedSidesTest {
    @Test
    void aPacketIsComparedWithAFewSidesAmongSixteenThousand() {
        var unpaired = new UnpairedSides();
        var quotas = new MemoryQuotas();
        var sides = new ArrayList<ConnectionSide>();
        for (int i = 0; i < 16_000; i++) {
            ConnectionSide side = new TrackedConnection(
                            i, ConnectionReport.Transport.RC, new FrameTime(i, 0), Gid.of(0, 1), Gid.of(0, 2), quotas)
                    .first;
            unpaired.add(side);
            side.sourcePort = 49_152 + i;
            side.stream.startAt(300 * i);
            unpaired.update(side);
            sides.add(side);
        }

        assertThat(unpaired.candidates(8_000_000, true, 1)).hasSizeLessThanOrEqualTo(UnpairedSides.MAX_CANDIDATES);
        assertThat(unpaired.candidates(300 * 9000 + 70, true, 1)).contains(sides.get(9000));
        assertThat(unpaired.candidates(8_000_000, true, 49_152 + 7000)).contains(sides.get(7000));
        sides.forEach(unpaired::remove);
        assertThat(unpaired.candidates(0, true, 49_152)).isEmpty();
    }
}
