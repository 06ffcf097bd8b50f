package io.jrxe.examples;

import static io.jrxe.examples.CommandLine.TIMEOUT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.jrxe.Rxe;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.endpoint.Endpoint;
import java.lang.foreign.ValueLayout;
import java.util.Optional;

/**
 * A hash table in a {@link KeyValueServer}'s memory. Run it as {@code KeyValueClient 127.0.0.1 7471 KEY VALUE} to put,
 * and without the value to get.
 *
 * <p>A slot is a version, and then "key=value" ended by a zero. A writer locks it by making the version odd with a
 * compare-and-swap. A reader takes no lock: it believes what it read if the version was even and has not changed.
 */
final class KeyValueClient {
    static final int SLOT_BYTES = 256;
    private static final int ENTRY_BYTES = SLOT_BYTES - Long.BYTES;

    private record Snapshot(long version, String entry) {}

    private final Endpoint server;
    private final RemoteRegion table;
    private final long slots;
    private final MemoryRegion buffer;

    KeyValueClient(Endpoint server) {
        this.server = server;
        this.table = RemoteRegion.decode(server.privateData());
        this.slots = table.length() / SLOT_BYTES;
        this.buffer = server.register(new byte[ENTRY_BYTES], Access.LOCAL_WRITE);
    }

    static void main(String[] args) {
        try (var device = Rxe.open();
                var server = Endpoint.connect(device, CommandLine.address(args, "KEY"), TIMEOUT)) {
            var store = new KeyValueClient(server);
            if (args.length > 3) {
                store.put(args[2], args[3]);
            }
            IO.println(store.get(args[2]).orElse("(none)"));
        }
    }

    Optional<String> get(String key) {
        for (int probe = 0; probe < slots; probe++) {
            String entry = snapshot(slot(key, probe)).entry();
            if (entry.isEmpty()) {
                break;
            }
            if (entry.startsWith(key + "=")) {
                return Optional.of(entry.substring(key.length() + 1));
            }
        }
        return Optional.empty();
    }

    void put(String key, String value) {
        String entry = key + "=" + value;
        if (key.contains("=") || entry.getBytes(UTF_8).length >= ENTRY_BYTES) {
            throw new IllegalArgumentException(
                    "A key has no '=', and with its value takes under " + ENTRY_BYTES + " bytes.");
        }
        for (int probe = 0; probe < slots; ) {
            RemoteRegion slot = slot(key, probe);
            Snapshot seen = snapshot(slot);
            if (!seen.entry().isEmpty() && !seen.entry().startsWith(key + "=")) {
                probe++;
            } else if (server.compareAndSwap(slot, seen.version(), seen.version() + 1, TIMEOUT) == seen.version()) {
                buffer.memory().setString(0, entry);
                server.write(buffer.slice(), slot.at(Long.BYTES));
                server.fetchAndAdd(slot, 1, TIMEOUT); // Unlocks, and runs after the WRITE.
                return;
            }
        }
        throw new IllegalStateException("The table is full.");
    }

    private Snapshot snapshot(RemoteRegion slot) {
        while (true) {
            long version = version(slot);
            server.read(slot.at(Long.BYTES), buffer.slice()).await(TIMEOUT);
            String entry = buffer.memory().getString(0);
            if (version % 2 == 0 && version(slot) == version) {
                return new Snapshot(version, entry);
            }
        }
    }

    private long version(RemoteRegion slot) {
        server.read(slot, buffer.slice(0, Long.BYTES)).await(TIMEOUT);
        return buffer.memory().get(ValueLayout.JAVA_LONG_UNALIGNED, 0);
    }

    private RemoteRegion slot(String key, int probe) {
        return table.at(Math.floorMod((long) key.hashCode() + probe, slots) * SLOT_BYTES);
    }
}
