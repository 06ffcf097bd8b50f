package io.jrxe.tools.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.Invocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoTest {
    @Test
    void movesDataAndListsThePacketsInOrder() {
        var demo = Invocation.run("demo");

        assertThat(demo.status()).as("%s", demo).isZero();
        assertThat(demo.out())
                .containsSubsequence(
                        "hello, RDMA",
                        "client -> server",
                        "CM REQ",
                        "client <- server",
                        "CM REP",
                        "RC_SEND_ONLY",
                        "RC_WRITE_FIRST",
                        "RC_WRITE_MIDDLE",
                        "RC_WRITE_LAST",
                        "RC_ACK",
                        "RC_READ_REQUEST",
                        "RC_READ_RESPONSE_LAST",
                        "CM DREQ",
                        "All data arrived intact");
    }

    @Test
    void keepsItsCaptureWhenAskedAndIgnoresAnAddressMeantForOneDevice(@TempDir Path directory) throws IOException {
        try (var demo = Invocation.fork(
                Map.of("JRXE_CAPTURE", directory + "/demo-%p.pcap", "JRXE_ADDRESS", "127.0.0.2"), "demo")) {
            assertThat(demo.status()).as("%s", demo).isZero();
            assertThat(demo.err()).isEmpty();
            assertThat(Files.size(directory.resolve("demo-" + demo.process().pid() + ".pcap")))
                    .isGreaterThan(20_000);
        }
    }
}
