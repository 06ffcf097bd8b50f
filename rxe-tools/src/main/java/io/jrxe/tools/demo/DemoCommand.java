package io.jrxe.tools.demo;

import static io.jrxe.verbs.Access.LOCAL_WRITE;
import static io.jrxe.verbs.Access.REMOTE_READ;
import static io.jrxe.verbs.Access.REMOTE_WRITE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.jrxe.Rxe;
import io.jrxe.config.LogTopic;
import io.jrxe.config.Settings;
import io.jrxe.tools.cli.Tool;
import io.jrxe.tools.cli.ToolException;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.Listener;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

/** Runs both ends of a connection, on two devices with real sockets, and then lists the packets that they sent. */
@Command(footer = {"", "JRXE_CAPTURE=FILE keeps the packets, and JRXE_FAULTS=loss=20%% shows how they are recovered."})
public final class DemoCommand extends Tool {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final String GREETING = "hello, RDMA";
    /** Enough for a first, a middle and a last packet at the largest MTU. */
    private static final int DATA_BYTES = 10_000;

    @Override
    protected int run() throws IOException {
        Settings chosen = Settings.builder().build();
        Optional<Path> kept = chosen.capture();
        Path capture = kept.isPresent() ? withProcessId(kept.get()) : temporaryFile();
        Settings settings = forBothDevices(chosen).capture(capture).buildIsolated();
        Gid clientGid;
        try (Device server = Rxe.open(settings);
                Device client = Rxe.open(settings)) {
            clientGid = client.gids().getFirst();
            out().printf(
                            "Two RoCEv2 devices, on UDP port %d: a client at %s and a server at %s.%n%n",
                            settings.port(), clientGid, server.gids().getFirst());
            connectAndTransfer(client, server);
        }
        out().printf("%nWhat crossed the wire:%n%n");
        PacketList.print(capture, settings.port(), clientGid, out());
        out().printf("%nAll data arrived intact. Next, try 'jrxe rping --help' or 'jrxe --help'.%n");
        return 0;
    }

    private void connectAndTransfer(Device clientDevice, Device serverDevice) {
        byte[] serverMemory = new byte[DATA_BYTES];
        try (Listener listener =
                        Endpoint.listen(serverDevice, new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0));
                Endpoint client = Endpoint.beginConnect(clientDevice, listener.localAddress());
                Endpoint server = listener.nextRequest(TIMEOUT)) {
            server.accept(server.register(serverMemory, LOCAL_WRITE, REMOTE_WRITE, REMOTE_READ)
                    .remote()
                    .encode());
            RemoteRegion remote =
                    RemoteRegion.decode(client.awaitConnected(TIMEOUT).privateData());
            step("CONNECT", "The server accepted, and offered its memory: " + remote + ".");

            byte[] greeting = GREETING.getBytes(UTF_8);
            client.send(greeting).await(TIMEOUT);
            check("SEND", greeting, server.receive(TIMEOUT));
            step("SEND", "The server received \"" + GREETING + "\".");

            byte[] data = new byte[DATA_BYTES];
            new Random().nextBytes(data);
            client.write(client.register(data).slice(), remote).await(TIMEOUT);
            check("WRITE", data, serverMemory);
            step(
                    "WRITE",
                    "The client stored " + DATA_BYTES + " random bytes there. The server's program took no part.");

            byte[] copy = new byte[DATA_BYTES];
            client.read(remote, client.register(copy, LOCAL_WRITE).slice()).await(TIMEOUT);
            check("READ", data, copy);
            step("READ", "The client fetched them back, and they match.");
        }
    }

    private void step(String operation, String outcome) {
        out().printf("  %-9s%s%n", operation, outcome);
    }

    private static void check(String operation, byte[] expected, byte @Nullable [] actual) {
        if (!Arrays.equals(expected, actual)) {
            throw new ToolException(
                    "The %s delivered the wrong data. Record it with JRXE_CAPTURE=FILE, and report it as a bug."
                            .formatted(operation));
        }
    }

    /** Keeps what the user chose, except for the address and the name, which two devices cannot share. */
    private static Settings.Builder forBothDevices(Settings chosen) {
        return Settings.builder()
                .port(chosen.port())
                .mtu(chosen.mtu())
                .link(chosen.link())
                .gso(chosen.gso())
                .receiveBuffer(chosen.receiveBuffer())
                .strict(chosen.strict())
                .faults(chosen.faults())
                .log(chosen.log().toArray(LogTopic[]::new));
    }

    private static Path withProcessId(Path name) {
        return Path.of(name.toString()
                .replace("%p", Long.toString(ProcessHandle.current().pid())));
    }

    private Path temporaryFile() throws IOException {
        Path file = Files.createTempFile("jrxe-demo-", ".pcap");
        own(() -> Files.deleteIfExists(file));
        return file;
    }
}
