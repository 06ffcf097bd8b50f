package io.jrxe.examples;

import static io.jrxe.examples.CommandLine.FOREVER;
import static io.jrxe.examples.CommandLine.TIMEOUT;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.jrxe.Rxe;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.endpoint.Endpoint;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Objects;

/**
 * READs a {@link FileSender}'s mapped file straight into a new mapped file. Run it as {@code FileReceiver 127.0.0.1 7471
 * TARGET}.
 */
final class FileReceiver {
    private static final long CHUNK_BYTES = 16 << 20;

    static void main(String[] args) throws IOException {
        var address = CommandLine.address(args, "TARGET");
        try (var arena = Arena.ofShared();
                var file = FileChannel.open(Path.of(args[2]), CREATE_NEW, READ, WRITE);
                var device = Rxe.open();
                var listener = Endpoint.listen(device, address)) {
            IO.println("Listening on port " + listener.localAddress().getPort());
            try (var sender = listener.accept(FOREVER)) {
                var source =
                        RemoteRegion.decode(Objects.requireNonNull(sender.receive(TIMEOUT), "The sender hung up."));
                var target = sender.register(
                        file.map(FileChannel.MapMode.READ_WRITE, 0, source.length(), arena), Access.LOCAL_WRITE);
                for (long offset = 0; offset < source.length(); offset += CHUNK_BYTES) {
                    long length = Math.min(CHUNK_BYTES, source.length() - offset);
                    sender.read(source.at(offset), target.slice(offset, length)).await(TIMEOUT);
                }
                target.memory().force();
                sender.send(new byte[0]); // Tells the sender that the file is safe.
                IO.println("Received " + source.length() + " bytes");
            }
        }
    }
}
