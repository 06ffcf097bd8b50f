package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class WarmUpTest {
    private static final String WITH_WARM_UP = "JRXE_JAVA_OPTS=";

    private static long ringFiles(DaemonProcess daemon) throws IOException {
        return daemon.descriptors().stream()
                .filter(target -> target.contains("jrxe-uverbs"))
                .count();
    }

    @Test
    void programsAreServedDuringTheWarmUpWhichShowsNowhereAndLeavesNothing() throws Exception {
        try (Host host = Host.create()) {
            try (Program program = host.actor(WITH_WARM_UP)) {
                assertThat(program.ask("open")).isEqualTo("jrxe0");
                Await.until(() -> assertThat(ringFiles(host.daemon()))
                        .as("the program's and the warm-up's")
                        .isEqualTo(2));
                assertThat(host.status())
                        .contains("programs: 1\n", "counters: none")
                        .doesNotContain("QPs");
                assertThat(program.ask("exchange 1")).isEqualTo("ok");
            }

            Await.until(() -> assertThat(ringFiles(host.daemon())).isZero());
            assertThat(host.counter("sent_pkts")).isLessThan(1000);
            assertThat(host.daemon().sockets("udp")).isEmpty();
        }
    }
}
