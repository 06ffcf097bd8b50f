package io.jrxe.tools.cli;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/**
 * Prints the device's log on standard error, one line for each record.
 *
 * <p>A tool usually fails with the error that the device has just logged. To avoid printing it twice, errors are
 * delayed briefly, and dropped if the tool reports them.
 */
public final class DeviceLog {
    private static final long HOLD_MILLIS = 1000;
    /**
     * The log line and the tool's message start differently but end with the same cause, so only the end is compared.
     */
    private static final int COMPARED_CHARACTERS = 80;

    private static final Queue<String> held = new ConcurrentLinkedQueue<>();

    /** Called by the JDK when something is first logged, so that a quiet run never pays for starting the logger. */
    public DeviceLog() {
        Logger.getLogger("").addHandler(new StderrHandler());
    }

    /** Takes over this JVM's logging, unless the user has configured it. */
    public static void install() {
        if (System.getProperty("java.util.logging.config.file") == null) {
            System.getProperties().putIfAbsent("java.util.logging.config.class", DeviceLog.class.getName());
        }
    }

    /** Drops the delayed errors that a tool's own message repeats. */
    public static void omitCausesOf(String message) {
        held.removeIf(line -> message.contains(line.substring(Math.max(0, line.length() - COMPARED_CHARACTERS))));
    }

    private static void printHeld() {
        for (String line = held.poll(); line != null; line = held.poll()) {
            System.err.println(line);
        }
    }

    private static final class StderrHandler extends Handler {
        private final SimpleFormatter formatter = new SimpleFormatter();

        @Override
        public void publish(LogRecord record) {
            String line = formatter.formatMessage(record);
            if (record.getLevel().equals(Level.SEVERE)) {
                held.add(line);
                CompletableFuture.delayedExecutor(HOLD_MILLIS, TimeUnit.MILLISECONDS)
                        .execute(DeviceLog::printHeld);
            } else {
                System.err.println(line);
            }
        }

        @Override
        public void flush() {
            printHeld();
        }

        /** The JDK calls this as the JVM exits. */
        @Override
        public void close() {
            printHeld();
        }
    }
}
