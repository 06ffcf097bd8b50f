package io.jrxe.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.Rxe;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.endpoint.Endpoint;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExamplesTest {
    private static final String HOST = "127.0.0.1";
    private static final String FREE_PORT = "0";

    @Test
    void helloWorldIsAnsweredWithAck() throws Exception {
        try (var server = Program.start(HelloServer.class, HOST, FREE_PORT)) {
            assertThat(Program.run(HelloClient.class, HOST, server.port())).containsExactly("Received: ACK");
            assertThat(server.finish()).containsExactly("Received: hello world");
        }
    }

    @Test
    void serialServerServesTwoClientsThatComeAtOnce() throws Exception {
        try (var server = Program.start(SerialServer.class, HOST, FREE_PORT)) {
            String port = server.port();
            try (var first = Program.start(HelloClient.class, HOST, port);
                    var second = Program.start(HelloClient.class, HOST, port)) {
                assertThat(first.finish()).containsExactly("Received: ACK");
                assertThat(second.finish()).containsExactly("Received: ACK");
            }
            for (String line : List.of("Client 1", "Received: hello world", "Client 2", "Received: hello world")) {
                assertThat(server.nextLine()).isEqualTo(line);
            }
        }
    }

    @Test
    void echoRunsUntilDisconnectAndThenServesTheNextClient() throws Exception {
        try (var server = Program.start(EchoServer.class, HOST, FREE_PORT)) {
            String port = server.port();
            for (List<String> lines : List.of(List.of("one", "", "three ".repeat(2000)), List.of("again"))) {
                try (var client = Program.start(EchoClient.class, HOST, port)) {
                    assertThat(client.nextLine()).startsWith("Connected.");
                    for (String line : lines) {
                        client.type(line);
                        assertThat(client.nextLine()).isEqualTo("Echo: " + line);
                    }
                    client.type("disconnect");
                    assertThat(client.finish()).isEmpty();
                }
                assertThat(server.nextLine()).isEqualTo("The client disconnected. Waiting for the next.");
            }
        }
    }

    @Test
    void plainVerbsWriteAndReadBack() throws Exception {
        assertThat(Program.run(WriteThenRead.class))
                .containsExactly("The server's memory holds: hello, RDMA", "The client read back: hello, RDMA");
    }

    @Test
    void keyValueStoreKeepsWhatRacingClientsPutIntoCollidingSlots() throws Exception {
        // These have one hash code, so the clients fight over the same slots.
        List<String> keys = List.of("AaAa", "AaBB", "BBAa", "BBBB");
        try (var server = Program.start(KeyValueServer.class, HOST, FREE_PORT);
                var device = Rxe.open();
                var threads = Executors.newCachedThreadPool()) {
            String port = server.port();
            var address = new InetSocketAddress(InetAddress.ofLiteral(HOST), Integer.parseInt(port));
            List<Future<?>> writers = new ArrayList<>();
            for (String key : keys) {
                writers.add(threads.submit(() -> putAndGetOften(device, address, key)));
            }
            for (Future<?> writer : writers) {
                writer.get();
            }
            assertThat(Program.run(KeyValueClient.class, HOST, port, "BBAa")).containsExactly("BBAa 19");
        }
    }

    private static void putAndGetOften(Device device, InetSocketAddress address, String key) {
        try (var connection = Endpoint.connect(device, address, CommandLine.TIMEOUT)) {
            var store = new KeyValueClient(connection);
            assertThat(store.get(key)).isEmpty();
            for (int round = 0; round < 20; round++) {
                store.put(key, key + " " + round);
                assertThat(store.get(key)).contains(key + " " + round);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, (16 << 20) + 4097})
    void fileIsCopiedBetweenMappings(int length, @TempDir Path folder) throws Exception {
        byte[] content = new byte[length];
        new Random(length).nextBytes(content);
        Path source = Files.write(folder.resolve("source"), content);
        Path target = folder.resolve("target");
        try (var receiver = Program.start(FileReceiver.class, HOST, FREE_PORT, target.toString())) {
            assertThat(Program.run(FileSender.class, HOST, receiver.port(), source.toString()))
                    .containsExactly("Sent " + length + " bytes");
            assertThat(receiver.finish()).containsExactly("Received " + length + " bytes");
        }
        assertThat(Files.mismatch(source, target)).isEqualTo(-1);
    }
}
