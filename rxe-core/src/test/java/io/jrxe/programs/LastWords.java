package io.jrxe.programs;

import io.jrxe.Rxe;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.endpoint.Endpoint;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Exits with several connections, on each of which a shutdown hook of its own sends one message, late. */
public final class LastWords {
    public static final int HOOKS = 6;

    private LastWords() {}

    public static void main(String[] arguments) {
        Device device = Rxe.open();
        for (int i = 0; i < HOOKS; i++) {
            Endpoint connection = Endpoint.connect(device, Programs.SERVICE, Duration.ofMinutes(1));
            Duration lateness = Duration.ofMillis(40L * (i + 1));
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                // A hook that flushes takes its time, and nothing announces jrxe's own.
                LockSupport.parkNanos(lateness.toNanos());
                connection.send(new byte[] {1}).await(Duration.ofMinutes(1));
            }));
        }
        if (arguments[0].equals("exit")) {
            System.exit(0);
        }
    }
}
