package io.jrxe.tools.pingpong;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.Invocation;
import io.jrxe.tools.twin.ClientServerRun;
import io.jrxe.tools.twin.QpAddress;
import io.jrxe.verbs.Gid;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PingPongCommandTest {
    @ParameterizedTest
    @CsvSource({
        "ibv_rc_pingpong -n 20 -c -s 10000,   400000, 1",
        "ibv_uc_pingpong -n 20 -e -m 4096,    163840, 1",
        "ibv_ud_pingpong -n 20 -c -r 2,       40960,  1",
        "ibv_srq_pingpong -n 20 -c -q 3,      163840, 3"
    })
    void bothSidesPrintTheStockLines(String commandLine, long bytes, int qps) throws IOException {
        ClientServerRun pair = ClientServerRun.run(commandLine).succeeded();

        String address = "LID 0x0000, QPN 0x\\w{6}, PSN 0x\\w{6}[,:] GID ::ffff:127[\\d.]+\\R";
        for (Invocation side : List.of(pair.server(), pair.client())) {
            assertThat(side.out())
                    .matches("(  local address:  " + address + "){" + qps + "}(  remote address: " + address + "){"
                            + qps + "}"
                            + bytes + " bytes in [\\d.]+ seconds = [\\d.]+ Mbit/sec\\R"
                            + "20 iters in [\\d.]+ seconds = [\\d.]+ usec/iter\\R");
        }
    }

    @Test
    void theServersCheckFailsIfTheClientDidNotMarkItsPages() throws IOException {
        ClientServerRun pair = ClientServerRun.run("ibv_rc_pingpong -n 5 -s 5000 -c", "ibv_rc_pingpong -n 5 -s 5000");

        assertThat(pair.server().status()).isEqualTo(1);
        assertThat(pair.server().out()).contains("invalid data in page 0", "invalid data in page 1");
    }

    @Test
    void theAddressRecordIsRdmaCores() {
        var address = new QpAddress(0x11, 0x3a5f01, Gid.of(InetAddress.ofLiteral("192.0.2.1")));
        byte[] item = QpAddressFormat.encode(List.of(address), 2);

        assertThat(new String(item, StandardCharsets.US_ASCII))
                .isEqualTo("0000:000011:3a5f01:00000000000000000000ffffc0000201\0" + "0000:000000:000000:"
                        + "0".repeat(32) + "\0");
        assertThat(QpAddressFormat.decode(item)).containsExactly(address);
    }
}
