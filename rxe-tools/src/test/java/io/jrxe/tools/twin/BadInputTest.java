package io.jrxe.tools.twin;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.Invocation;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BadInputTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ib_write_bw -s 0                 | -s must be from 1 to 2147483648, but is 0
            ib_write_bw -s 1G                | '1G' is not a size
            ib_write_bw -n 4                 | -n must be from 5
            ib_write_bw -m 1500              | -m must be 256, 512, 1024, 2048 or 4096
            ib_write_bw -c XRC               | XRC
            ib_write_bw -c UD                | UD cannot carry WRITE
            ib_read_bw -c UC                 | UC cannot carry READ
            ib_send_bw -c UC -R              | The connection manager has no UC
            ib_atomic_bw -s 16               | Atomics are always 8 bytes
            ib_write_bw -D 0                 | -D must be above 0
            ib_write_bw -D NaN               | -D must be above 0
            ib_write_bw -D 4 -f 2            | less than half of -D
            ib_write_bw -D 4 -a              | -a applies only without -D
            ib_write_bw -l 7                 | -n must be a multiple of -l
            ib_write_bw -l 10 -Q 3           | -l must be a multiple of -Q
            ib_write_bw -l 10 -t 5           | -l must be from 1 to 5
            ib_write_bw -o 4                 | -o applies only to READ and atomic tests
            ib_read_bw -I 64                 | -I applies only to SEND and WRITE tests
            ib_send_lat -b                   | -b applies only to bandwidth tests
            ib_write_lat -e                  | -e applies only
            ib_write_bw --run_infinitely     | The stock flag --run_infinitely is not supported
            ib_write_bw -T 8                 | The stock flag -T is not supported
            ib_write_bw -d mlx5_0            | There is no device mlx5_0
            ib_write_bw -i 2                 | -i must be 1
            ibv_rc_pingpong -q 2             | -q applies only to ibv_srq_pingpong
            ibv_srq_pingpong -q 256          | -q must be from 1 to 255
            ibv_srq_pingpong -q 8 -r 4       | -r must be from 8
            ibv_ud_pingpong -m 1024          | -m applies only to connections
            ibv_rc_pingpong -n 0             | -n must be from 1
            ibv_rc_pingpong --odp            | The stock flag --odp is not supported
            """)
    void aFlagThatCannotWorkIsRefusedByName(String commandLine, String message) throws IOException {
        var run = Invocation.run(ClientServerRun.arguments(commandLine, ClientServerRun.freePort()));

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err()).contains(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ib_write_bw -x 9                 | Leave out -x, or use -x 0
            ibv_rc_pingpong -g 9             | Leave out -g, or use -g 0
            ib_send_bw -c UD -s 4097         | A UD message must fit the MTU, which is 4096
            ibv_ud_pingpong -s 4097          | carries 4096 bytes at most
            ib_write_bw -a -q 1000           | bytes of buffers, and the limit is
            ib_write_bw -I 60000             | inline bytes, and the limit is
            """)
    void whatTheDeviceCannotDoEndsBothSides(String commandLine, String message) throws IOException {
        assertThat(ClientServerRun.run(commandLine).failed().client().err()).contains(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ib_write_bw -s 64            | ib_write_bw -n 5          | It refused rkey
            ib_read_bw -n 5              | ib_write_bw -n 5          | Completion with error
            ib_write_bw -n 5             | ib_write_bw -n 5 -q 3     | The peer has 1 QPs, and this side 3
            ib_write_bw -n 5             | ib_write_bw -n 5 -b       | same options
            ib_write_bw -n 5 -R          | ib_write_bw -n 5 -R -b    | same options
            ibv_srq_pingpong -q 2        | ibv_srq_pingpong -q 3     | same options
            ibv_rc_pingpong -s 100       | ibv_rc_pingpong -s 200    | Failed status remote invalid request error (9)
            ibv_rc_pingpong              | ibv_rc_pingpong -m 256    | Failed status
            """)
    void sidesWithDifferentOptionsBothEndWithAMessage(String server, String client, String message) throws IOException {
        ClientServerRun pair = ClientServerRun.run(server, client).failed();

        assertThat(pair.client().err()).contains(message);
        assertThat(pair.server().err()).isNotBlank().doesNotContain("bug in jrxe");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ib_write_bw", "ibv_rc_pingpong"})
    void aClientOfAnotherProtocolIsRefused(String program) throws Exception {
        int port = ClientServerRun.freePort();
        try (var server = Invocation.start(ClientServerRun.arguments(program, port));
                var httpClient = TcpChannel.connect(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), port),
                        SideChannel.CONNECT_RETRY_TIMEOUT)) {
            httpClient.write("GET / HTTP/1.1\r\n".repeat(4).getBytes(StandardCharsets.US_ASCII));

            assertThat(server.status()).isEqualTo(1);
            assertThat(server.err()).contains("it sent something else");
        }
    }

    @Test
    void aPortInUseIsNamed() throws IOException {
        try (var owner = new ServerSocket(0)) {
            var run = Invocation.run(ClientServerRun.arguments("ib_send_bw", owner.getLocalPort()));

            assertThat(run.status()).isEqualTo(1);
            assertThat(run.err()).contains("Cannot listen on TCP port " + owner.getLocalPort());
        }
    }

    @Test
    void aMissingServerIsNamed() throws IOException {
        int port = ClientServerRun.freePort();
        var run = Invocation.run(ClientServerRun.arguments("ibv_rc_pingpong 127.0.0.1", port));

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err()).contains("Couldn't connect to 127.0.0.1:" + port, "Start the server first");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ib_write_bw -D 60", "ib_write_bw -D 60 -R"})
    void aServerWhoseClientIsKilledEndsWithAMessage(String commandLine) throws IOException {
        int port = ClientServerRun.freePort();
        try (var client = Invocation.fork(Map.of(), ClientServerRun.arguments(commandLine + " 127.0.0.1", port));
                var server = Invocation.start(ClientServerRun.arguments(commandLine, port))) {
            client.awaitOutput("#bytes").process().destroyForcibly();

            assertThat(server.status()).isEqualTo(1);
            assertThat(server.err()).contains("The peer ended before the test did");
        }
    }
}
