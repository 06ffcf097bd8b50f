package io.jrxe.tools.peer;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.Invocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PeerCommandTest {
    @TempDir
    Path directory;

    private Invocation peer(int own, int other, String flags) {
        String link = "peer --frames %s --local 192.0.2.%d --peer 192.0.2.%d "
                .formatted(directory.resolve("frames"), own, other);
        return Invocation.start((link + flags).split(" ", -1)).awaitOutput("Frames go over");
    }

    /** The numbers lie outside the ranges that a device otherwise takes them from. */
    @ParameterizedTest
    @CsvSource({"write,0", "send,0xffffffff", "read,0x80000000"})
    void twoPeersMoveAFileWithNumbersFixedByFlags(String request, String key) throws IOException {
        byte[] bytes = new byte[9000];
        new SplittableRandom(1).nextBytes(bytes);
        String source = " --fill file:" + Files.write(directory.resolve("in"), bytes);
        String sink =
                " --memory 9000 --check file:%s --dump %s".formatted(directory.resolve("in"), directory.resolve("out"));
        boolean reads = request.equals("read");
        String both = " --size 3000 --count 3 --mtu 512";

        try (var server = peer(
                        1,
                        2,
                        "--qpn 2 --peer-qpn 0xff_fffe --peer-psn 0xfffffe --address 0xFFFFFFFF00000001 --rkey " + key
                                + both + (reads ? source : sink));
                var client = peer(
                        2,
                        1,
                        "--qpn 16777214 --peer-qpn 2 --psn 0xfffffe --peer-address 0xffffffff00000001 --depth 2 --send %s --peer-rkey %s"
                                        .formatted(request, key)
                                + both
                                + (reads ? sink : source))) {
            assertThat(client.status()).as("%s", client).isZero();
            assertThat(server.status()).as("%s", server).isZero();
            assertThat(server.out()).contains("QP 0x000002", "Served 3 messages.");
            assertThat((reads ? client : server).out()).contains("The check passed: 9000 bytes");
        }
        assertThat(directory.resolve("out")).hasBinaryContent(bytes);
    }

    @Test
    void anImmediateIsShownAndADumpFoldsItsRepeats() {
        try (var server = peer(1, 2, "--count 1 --memory 64 --dump -");
                var client = peer(2, 1, "--send write --size 3 --fill hex:0xab_cd --immediate 0xffffffff")) {
            assertThat(client.status()).isZero();
            assertThat(server.status()).isZero();
            assertThat(server.out())
                    .contains("Received a WRITE of 3 bytes, with immediate 0xffffffff.")
                    .endsWith("""
                    0000000000010000  ab cd ab 00 00 00 00 00 00 00 00 00 00 00 00 00
                    0000000000010010  00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00
                    *
                    0000000000010040
                    """);
        }
    }

    @Test
    void aWrongKeyFailsBothEndsWithItsCause() {
        try (var server = peer(1, 2, "--rkey 7 --count 1");
                var client = peer(2, 1, "--send write")) {
            assertThat(client.status()).isOne();
            assertThat(server.status()).isOne();
            assertThat(client.err()).contains("REM_ACCESS_ERR");
            assertThat(server.err()).contains("rkey 0x100");
        }
    }

    @Test
    void aPeerThatLeavesTooSoonAndOneThatNeverComesAreFailures() {
        try (var server = peer(1, 2, "--count 2");
                var _ = peer(2, 1, "--send send")) {
            assertThat(server.status()).isOne();
            assertThat(server.err()).contains("closed the frame socket after 1 message of 2");
        }
        var alone = Invocation.run("peer", "--peer", "127.0.0.1", "--timeout", "0.01");

        assertThat(alone.status()).isOne();
        assertThat(alone.err()).contains("--timeout has passed after 0 messages");
    }

    @Test
    void aSignalEndsServingWithTheReport() throws IOException {
        try (var server = Invocation.fork(Map.of(), "peer", "--peer", "127.0.0.1", "--check", "zero")
                .awaitOutput("Peer:")) {
            server.process().destroy();

            server.awaitOutput("The check passed: 65536 bytes");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--qpn 1 | --qpn must be from 2",
                "--psn 0x1000000 | --psn must be from 0",
                "--rkey 0x100000000 | --rkey must be from 0",
                "--address 0x10000000000000000 | at most 64 bits",
                "--size 4K --memory 1K | Raise it",
                "--memory 2G | --memory must be",
                "--fill hex:abc | two digits for each byte",
                "--check file:/no/such/file | does not exist",
                "--immediate 1 --send read | --immediate applies only",
                "--peer-mac 02:00 | --peer-mac must be like",
                "--dump /no/such/file | Cannot write --dump"
            })
    void wrongFlagsAreRefusedWithTheirCause(String flags, String message) {
        var run = Invocation.run(("peer --peer 127.0.0.1 " + flags).split(" ", -1));

        assertThat(run.status()).isNotZero();
        assertThat(run.err()).contains(message);
    }
}
