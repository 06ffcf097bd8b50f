package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.TestProgram;
import io.jrxe.verbs.cm.PortSpace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** rsockets on the daemon. librspreload falls back to TCP in silence, so each test also counts the packets. */
class RsocketsIT extends RunTestBase {
    private static final String RSPRELOAD = "/usr/lib/x86_64-linux-gnu/rsocket/librspreload.so";
    private static final String RSTREAM = "rstream -T verify -S 70000 -C 5 -I 2";
    private static final int RSTREAM_BYTES = 2 * 70_000 * 5 * 2;
    private static final int LARGEST_MTU = 4096;

    private long packetsBefore;

    RsocketsIT() {
        super(Backend.DAEMON, Addressing.ADDRESS);
    }

    @BeforeAll
    static void compile() {
        compileForEverySide("select-by-poll.c", "-shared", "-fPIC");
    }

    @BeforeEach
    void countPackets() {
        packetsBefore = JRXE_RUN.status().packets();
    }

    @ParameterizedTest
    @EnumSource
    void rstream(Placement side) {
        TestProgram server = startCmServer(side, RSTREAM);

        assertStreams(startCmClient(side, RSTREAM + " -s"), server);
    }

    /** librspreload accepts over TCP, and moves the connection to RDMA in the child. */
    @ParameterizedTest
    @EnumSource
    void rstreamWithAServerThatForks(Placement side) {
        String command = "RDMAV_FORK_SAFE=1 " + RSTREAM + " -T fork -p " + port;
        TestProgram server = startPreloaded(side, RSPRELOAD, command);
        side.awaitTcpListener(server, port);

        assertStreams(startPreloaded(side.peer(), RSPRELOAD, command + " -s " + side.address()), server);
    }

    private void assertStreams(TestProgram client, TestProgram server) {
        assertThat(client.succeeds()).containsPattern("custom +68k +5 +2 ");
        assertThat(server.succeeds()).containsPattern("custom +68k +5 +2 ").doesNotContain("verification failed");
        assertRdmaCarried(RSTREAM_BYTES);
    }

    @ParameterizedTest
    @EnumSource
    void rcopy(Placement side) throws IOException {
        Path original = Path.of("/usr/bin/bash"); // Both sides see the same /usr.
        String copy = (side == Placement.KERNEL ? "/tmp" : ReleaseLayout.HOME) + "/copy-" + port;
        TestProgram server = startCmServer(side, "rcopy");

        start(side.peer(), "rcopy %s %s:%s -p %d".formatted(original, side.address(), copy, port))
                .succeeds();

        server.awaitOutput("closing...done");
        start(side, "cmp " + original + " " + copy).succeeds();
        assertRdmaCarried(Files.size(original));
    }

    /** This takes 10 s on Linux too: rpoll is not woken for a new connection, and looks again after 5 s. */
    @ParameterizedTest
    @EnumSource
    void iperf3(Placement side) {
        TestProgram server = startIperf3(side, "--server --one-off");
        side.awaitCmListener(server, PortSpace.TCP, port);

        TestProgram client = startIperf3(side.peer(), "--bytes 4M --client " + side.address());

        assertThat(client.succeeds()).containsPattern("4\\.\\d+ MBytes .* sender");
        server.succeeds();
        // The server stops reading when the client has written all, some of which is still in a buffer.
        assertRdmaCarried(3 << 20);
    }

    private TestProgram startIperf3(Placement side, String options) {
        Path select = side.directory().resolve("select-by-poll");
        return startPreloaded(side, select + ":" + RSPRELOAD, "iperf3 --port " + port + " " + options);
    }

    /** The variable is set ahead of {@code jrxe run}, which must keep it. */
    private TestProgram startPreloaded(Placement side, String libraries, String command) {
        if (side == Placement.KERNEL) {
            return lab.guest("env LD_PRELOAD=" + libraries + " " + command);
        }
        return lab.host(Map.of("LD_PRELOAD", libraries), JRXE_RUN.command(("env " + command).split(" ", -1)));
    }

    private void assertRdmaCarried(long bytes) {
        assertThat(JRXE_RUN.status().packets() - packetsBefore).isGreaterThanOrEqualTo(bytes / LARGEST_MTU);
    }
}
