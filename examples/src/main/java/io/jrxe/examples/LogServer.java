package io.jrxe.examples;

import static io.jrxe.examples.CommandLine.FOREVER;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.jrxe.Rxe;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.EndpointOptions;
import io.jrxe.verbs.endpoint.Listener;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/**
 * One copy of a replicated log, with a thread for each {@link LogClient}. The leader passes each entry on to its
 * followers before it answers, and a follower is a server with none of its own.
 *
 * <p>Run a follower as {@code LogServer 127.0.0.1 7472}, and its leader as {@code LogServer 127.0.0.1 7471 7472}.
 */
public final class LogServer {
    /** The keep-alive ends the thread of a client that has crashed. */
    private static final EndpointOptions OPTIONS = new EndpointOptions().keepAlive(Duration.ofSeconds(1));

    private final Device device;
    private final Collection<String> log;
    private final List<LogClient> followers;
    private final AtomicReference<CompletableFuture<?>> lastAppend =
            new AtomicReference<>(CompletableFuture.completedFuture(null));

    /**
     * Creates a server.
     *
     * @param log stands for a disk, and may have entries from before a crash. It must keep their order, and ignore an
     *     entry that it has already, as a {@link LinkedHashSet} does.
     */
    public LogServer(Device device, Collection<String> log, List<InetSocketAddress> followers) {
        this.device = device;
        this.log = log;
        this.followers = followers.stream()
                .map(address -> new LogClient(device, address))
                .toList();
    }

    static void main(String[] args) {
        InetSocketAddress address = CommandLine.address(args);
        List<InetSocketAddress> followers = Stream.of(args)
                .skip(2)
                .map(port -> CommandLine.address(new String[] {args[0], port}))
                .toList();
        try (var device = Rxe.open();
                var listener = listen(device, address)) {
            IO.println("Listening on port " + listener.localAddress().getPort());
            new LogServer(device, new LinkedHashSet<>(), followers).serve(listener, Thread::startVirtualThread);
        }
    }

    /** Listens with the options that a server needs. */
    public static Listener listen(Device device, InetSocketAddress address) {
        return Endpoint.listen(device, address, OPTIONS);
    }

    /** Serves until the listener is closed. */
    public void serve(Listener listener, Executor threads) {
        // A crash may have come before the followers had the last entry.
        log.forEach(this::replicate);
        while (!listener.isClosed()) {
            Endpoint client = listener.poll(FOREVER);
            if (client != null) {
                threads.execute(() -> serve(client));
            }
        }
    }

    private void serve(Endpoint client) {
        try (client) {
            for (byte[] entry = client.receive(FOREVER); entry != null; entry = client.receive(FOREVER)) {
                client.send(new byte[0], append(new String(entry, UTF_8)));
            }
        } catch (VerbsException _) {
            // The client has gone, and sends its entry again if it got no answer.
        }
    }

    /** Appends take turns, so that all copies have one order. They wait on the device, which a lock would not do. */
    private int append(String entry) {
        var turn = new CompletableFuture<Void>();
        device.await(lastAppend.getAndSet(turn), FOREVER);
        try {
            log.add(entry);
            replicate(entry);
            return log.size();
        } finally {
            turn.complete(null);
        }
    }

    private void replicate(String entry) {
        followers.forEach(follower -> follower.append(entry));
    }
}
