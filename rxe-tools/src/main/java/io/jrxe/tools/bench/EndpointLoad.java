package io.jrxe.tools.bench;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.Slice;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.Listener;
import io.jrxe.verbs.endpoint.Transfer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.HdrHistogram.Histogram;

/** One side of a trial on {@link Endpoint}, written as the manual's examples are. */
final class EndpointLoad {
    /** The commands of a {@link Worker} that run here. Each is followed by {@code -p PORT}, and a client's by a host. */
    static final String WRITE = "endpoint-write";

    static final String ECHO = "endpoint-echo";

    private static final int WRITE_BYTES = 64 << 10;
    private static final int ECHO_BYTES = 8;
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final Device device;
    private final long warmUpNanos;
    private final long measuredNanos;

    EndpointLoad(Device device, double warmUpSeconds, double seconds) {
        this.device = device;
        this.warmUpNanos = (long) (warmUpSeconds * 1e9);
        this.measuredNanos = (long) (seconds * 1e9);
    }

    static boolean runs(String command) {
        return command.startsWith(WRITE) || command.startsWith(ECHO);
    }

    /** Returns the client's readings, or none for the server. */
    Map<String, Double> run(List<String> words, Runnable onListening) {
        int port = Integer.parseInt(words.get(2));
        if (words.size() == 3) {
            serve(port, onListening);
            return Map.of();
        }
        try (Endpoint endpoint = Endpoint.connect(device, new InetSocketAddress(words.get(3), port), TIMEOUT)) {
            RemoteRegion target = RemoteRegion.decode(Objects.requireNonNull(endpoint.receive(TIMEOUT)));
            return words.getFirst().equals(WRITE) ? write(endpoint, target) : echo(endpoint);
        }
    }

    private void serve(int port, Runnable onListening) {
        try (Listener listener =
                Endpoint.listen(device, new InetSocketAddress(InetAddress.getLoopbackAddress(), port))) {
            onListening.run();
            try (Endpoint endpoint = listener.accept(TIMEOUT)) {
                MemoryRegion region = endpoint.register(new byte[WRITE_BYTES], Access.LOCAL_WRITE, Access.REMOTE_WRITE);
                endpoint.send(region.remote().encode());
                Duration timeout = TIMEOUT.plusNanos(warmUpNanos + measuredNanos);
                for (byte[] message = endpoint.receive(timeout); message != null; message = endpoint.receive(timeout)) {
                    endpoint.send(message);
                }
            }
        }
    }

    private Map<String, Double> write(Endpoint endpoint, RemoteRegion target) {
        Slice source = endpoint.register(new byte[WRITE_BYTES]).slice();
        writeFor(warmUpNanos, endpoint, source, target);
        long start = System.nanoTime();
        double messages = (double) writeFor(measuredNanos, endpoint, source, target);
        return Map.of(
                Worker.MESSAGES,
                messages,
                Unit.GIGABITS.name(),
                messages * WRITE_BYTES * Byte.SIZE / (double) (System.nanoTime() - start));
    }

    private static long writeFor(long nanos, Endpoint endpoint, Slice source, RemoteRegion target) {
        long start = System.nanoTime();
        long messages = 0;
        Transfer last;
        do {
            last = endpoint.write(source, target);
            messages++;
        } while (System.nanoTime() - start < nanos);
        last.await(TIMEOUT);
        return messages;
    }

    /** Gives the median of half a round trip. */
    private Map<String, Double> echo(Endpoint endpoint) {
        echoFor(warmUpNanos, endpoint);
        Histogram trips = echoFor(measuredNanos, endpoint);
        return Map.of(
                Worker.MESSAGES,
                2.0 * (double) trips.getTotalCount(),
                Unit.MICROSECONDS.name(),
                (double) trips.getValueAtPercentile(50) / 2e3);
    }

    private static Histogram echoFor(long nanos, Endpoint endpoint) {
        var trips = new Histogram(3);
        byte[] message = new byte[ECHO_BYTES];
        long start = System.nanoTime();
        for (long sent = start; sent - start < nanos; ) {
            endpoint.send(message);
            Objects.requireNonNull(endpoint.receive(TIMEOUT));
            long now = System.nanoTime();
            trips.recordValue(now - sent);
            sent = now;
        }
        return trips;
    }
}
