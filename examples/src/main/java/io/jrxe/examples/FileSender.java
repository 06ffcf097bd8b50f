package io.jrxe.examples;

import static io.jrxe.examples.CommandLine.FOREVER;
import static io.jrxe.examples.CommandLine.TIMEOUT;

import io.jrxe.Rxe;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.endpoint.Endpoint;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * Maps a file and lets a {@link FileReceiver} READ it, without touching a byte of it itself. Run it as {@code FileSender
 * 127.0.0.1 7471 SOURCE}.
 */
final class FileSender {
    static void main(String[] args) throws IOException {
        var address = CommandLine.address(args, "SOURCE");
        try (var arena = Arena.ofShared();
                var file = FileChannel.open(Path.of(args[2]));
                var device = Rxe.open();
                var receiver = Endpoint.connect(device, address, TIMEOUT)) {
            var source = receiver.register(
                    file.map(FileChannel.MapMode.READ_ONLY, 0, file.size(), arena), Access.REMOTE_READ);
            receiver.send(source.remote().encode());
            if (receiver.receive(FOREVER) == null) {
                throw new IOException("The receiver hung up before it had the whole file.");
            }
            IO.println("Sent " + source.length() + " bytes");
        }
    }
}
