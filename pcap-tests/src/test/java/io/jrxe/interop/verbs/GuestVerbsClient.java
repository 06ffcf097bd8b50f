package io.jrxe.interop.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Await;
import io.jrxe.interop.lab.Guest;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A connection to {@code kernel/verbs-puppet.c}, which is built and started in the guest on first use. */
final class GuestVerbsClient implements AutoCloseable {
    private static final int PORT = 4001;
    private static boolean started;

    private final Socket socket;
    private final InputStream answers;

    GuestVerbsClient() {
        startOnce();
        try {
            socket = new Socket(InetAddress.ofLiteral(Guest.IP), PORT);
            socket.setTcpNoDelay(true);
            socket.setSoTimeout((int) Await.TIMEOUT.toMillis());
            answers = new BufferedInputStream(socket.getInputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static synchronized void startOnce() {
        if (!started) {
            Guest.awaitTcpListener(Guest.startService(Guest.build("verbs-puppet", "-libverbs") + " " + PORT), PORT);
            started = true;
        }
    }

    long[] call(String command, long... arguments) {
        return callWithData(new byte[0], command, arguments);
    }

    long[] callWithData(byte[] data, String command, long... arguments) {
        String line =
                command + Arrays.stream(arguments).mapToObj(" %x"::formatted).collect(Collectors.joining());
        try {
            socket.getOutputStream().write((line + "\n").getBytes(StandardCharsets.US_ASCII));
            socket.getOutputStream().write(data);
            String answer = readLine();
            assertThat(answer).as("the guest's answer to '%s'", line).startsWith("ok");
            return Stream.of(answer.split(" ", -1))
                    .skip(1)
                    .mapToLong(word -> Long.parseUnsignedLong(word, 16))
                    .toArray();
        } catch (IOException e) {
            throw new UncheckedIOException("The guest did not answer '" + line + "'", e);
        }
    }

    byte[] readData(int length) {
        try {
            return answers.readNBytes(length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String readLine() throws IOException {
        var line = new StringBuilder();
        for (int next = answers.read(); next >= 0 && next != '\n'; next = answers.read()) {
            line.append((char) next);
        }
        return line.toString();
    }

    /**
     * Returns once the guest has released the connection's objects, so that none of them sends during the next test.
     */
    @Override
    public void close() throws IOException {
        try (socket) {
            socket.shutdownOutput();
            answers.readAllBytes();
        }
    }
}
