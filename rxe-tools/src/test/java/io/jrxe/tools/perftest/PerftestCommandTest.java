package io.jrxe.tools.perftest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.jrxe.Rxe;
import io.jrxe.tools.Invocation;
import io.jrxe.tools.twin.ClientServerRun;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.PortSpace;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PerftestCommandTest {
    /** Returns the numbers of each line of results. */
    private static List<List<Double>> rows(Invocation run) {
        return run.out()
                .lines()
                .filter(line -> line.matches(" \\d.*"))
                .map(line -> Stream.of(line.strip().split("\\s+"))
                        .map(Double::valueOf)
                        .toList())
                .toList();
    }

    @ParameterizedTest
    @CsvSource({
        "ib_write_bw -n 20,                        65536, 20",
        "ib_read_bw -n 20 -q 3 -o 2 -m 1024,       65536, 60",
        "ib_send_bw -n 250 -s 1K -r 8 -e,          1024,  250",
        "ib_atomic_bw -n 250 -A CMP_AND_SWAP,      8,     250",
        "ib_write_bw -n 24 -s 64 -I 64 -l 8 -Q 4,  64,    24",
        "ib_write_bw -n 20 -s 100 -c UC -t 3,      100,   20",
        "ib_send_bw -n 10 -c UD,                   4096,  10",
        "ib_send_bw -n 20 -b,                      65536, 20",
        "ib_read_bw -n 20 -b -z,                   65536, 20",
        "ib_read_bw -n 20 -R -q 2,                 65536, 40",
        "ib_send_bw -n 10 -R -c UD -b -q 2 -s 32,  32,    20"
    })
    void bothSidesOfABandwidthTestReportItsMessages(String commandLine, double bytes, double messages)
            throws IOException {
        ClientServerRun pair = ClientServerRun.run(commandLine).succeeded();

        for (Invocation side : List.of(pair.server(), pair.client())) {
            assertThat(rows(side)).singleElement().satisfies(row -> {
                assertThat(row).hasSize(5).startsWith(bytes, messages);
                assertThat(row.getLast()).isPositive();
            });
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ib_send_lat -n 20,              2,    true",
        "ib_send_lat -n 20 -c UD -R -e,  2,    true",
        "ib_send_lat -n 20 -t 8 -I 32,   2,    true",
        "ib_write_lat -n 20 -s 5000,     5000, true",
        "ib_read_lat -n 20,              2,    false",
        "ib_atomic_lat -n 20 -e,         8,    false"
    })
    void aLatencyTestReportsOrderedPercentiles(String commandLine, double bytes, boolean serverToo) throws IOException {
        ClientServerRun pair = ClientServerRun.run(commandLine).succeeded();

        assertThat(rows(pair.client())).singleElement().satisfies(row -> {
            assertThat(row).hasSize(9).startsWith(bytes, 20.0);
            assertThat(List.of(0.01, row.get(2), row.get(4), row.get(7), row.get(8), row.get(3)))
                    .isSorted();
        });
        assertThat(rows(pair.server())).hasSize(serverToo ? 1 : 0);
    }

    @Test
    void allSizesStopAtTheMtuOnUd() throws IOException {
        ClientServerRun pair =
                ClientServerRun.run("ib_send_bw -a -n 5 -c UD -m 256").succeeded();

        assertThat(rows(pair.server())).map(List::getFirst).containsExactly(2., 4., 8., 16., 32., 64., 128., 256.);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ib_write_bw -b", "ib_send_bw", "ib_write_lat"})
    void aTimedTestEndsOnBothSides(String test) throws IOException {
        ClientServerRun pair = ClientServerRun.run(test + " -D 0.2").succeeded();

        assertThat(rows(pair.client())).hasSize(1);
        assertThat(rows(pair.server())).hasSize(1);
    }

    @Test
    void theSmallerMtuWinsAndTheServerConvertsTheClientsUnits() throws IOException {
        ClientServerRun pair = ClientServerRun.run("ib_write_bw -m 512", "ib_write_bw -n 20 --report_gbits")
                .succeeded();

        assertThat(pair.client().out()).contains(" Mtu             : 512[B]", "BW average[Gb/sec]");
        double mebibytes = rows(pair.server()).getFirst().get(3);
        assertThat(mebibytes * 8 * (1 << 20) / 1e9)
                .isCloseTo(rows(pair.client()).getFirst().get(3), within(0.01));
    }

    @Test
    void theWarmUpIsShownAndLeavesTheCountAlone() throws IOException {
        ClientServerRun pair = ClientServerRun.run("ib_send_bw -n 20", "ib_send_bw -n 20 --warm-up 0.2")
                .succeeded();

        assertThat(pair.client().out()).contains(" JIT warm-up     : 0.2[s]");
        assertThat(rows(pair.server()).getFirst()).startsWith(65536., 20.);
    }

    @Test
    void aClientThatWasRefusedAtFirstRunsItsTestOnceTheServerIsThere() throws IOException {
        int port = ClientServerRun.freePort();
        try (Device rejectingServer = Rxe.open()) {
            CmChannel requests = rejectingServer.createCmChannel();
            CmId listener = requests.createId(PortSpace.TCP);
            listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            listener.listen(1);
            try (var client = Invocation.start(ClientServerRun.arguments("ib_send_lat -n 5 -R 127.0.0.1", port))) {
                requests.take(Duration.ofSeconds(60)).id().reject(new byte[0]);
                listener.close();

                new ClientServerRun(Invocation.run(ClientServerRun.arguments("ib_send_lat -n 5 -R", port)), client)
                        .succeeded();
            }
        }
    }

    @Test
    void lostDatagramsAreReportedRatherThanWaitedFor() throws IOException {
        ClientServerRun pair = ClientServerRun.run("ib_send_bw -c UD -n 12", "ib_send_bw -c UD -n 10")
                .succeeded();

        assertThat(pair.server().err()).contains("2 messages of 4096 bytes did not arrive");
        assertThat(rows(pair.server()).getFirst()).startsWith(4096., 10.);
    }
}
