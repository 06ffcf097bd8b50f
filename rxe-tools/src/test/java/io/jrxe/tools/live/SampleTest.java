package io.jrxe.tools.live;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.control.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SampleTest {
    private static Sample sampleAt(long millis, long sentBytes, long progress) {
        var qp = new Tree()
                .with("number", 17L)
                .with("counters", Map.of("sent_payload_bytes", sentBytes, "drop_bad_icrc", 2L, "drop_no_receive", 3L))
                .with("stuck", Map.of("progress", progress, "explanation", "Waiting for an ACK."));
        var sample = new Sample(new ArrayList<>(), List.of());
        Tree device = new Tree().with("name", "jrxe0").with("qp_count", 3L).with("qps", List.of(qp.members()));
        sample.add(1, new Tree().with("devices", List.of(device.members())), millis * 1_000_000);
        return sample;
    }

    @Test
    void aQpThatGetsFurtherHasARateAndIsNotStuck() {
        List<Tree> devices = sampleAt(1500, 3_000_000, 9).devicesSince(sampleAt(1000, 1_000_000, 8));

        Tree qp = devices.getFirst().trees("qps").getFirst();
        assertThat(qp.number("sent_bytes_per_second")).isEqualTo(4_000_000);
        assertThat(qp.number("drops")).isEqualTo(5);
        assertThat(qp.has("stuck")).isFalse();
        assertThat(ShowText.of(devices)).contains(" 32.0 ", "and 2 more QPs").doesNotContain("stuck");
    }

    @Test
    void aQpThatWaitsAtOnePlaceIsStuckForAsLongAsItIsWatched() {
        Sample second = sampleAt(2000, 0, 8);

        assertThat(ShowText.of(second.devicesSince(sampleAt(1000, 0, 8)))).contains("stuck: Waiting for an ACK.");
        assertThat(ShowText.of(sampleAt(3000, 0, 8).devicesSince(second))).contains("stuck: Waiting for an ACK.");
    }

    @Test
    void aNewQpHasNoRateAndIsNotStuck() {
        Sample nothing = new Sample(List.of(), List.of());
        Tree qp = sampleAt(1000, 500, 8)
                .devicesSince(nothing)
                .getFirst()
                .trees("qps")
                .getFirst();

        assertThat(qp.number("sent_bytes_per_second")).isZero();
        assertThat(qp.has("stuck")).isFalse();
    }
}
