package io.jrxe;

import io.jrxe.verbs.Device;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The devices that this process has open. They are closed as the JVM exits, so that Ctrl-C disconnects the peers. */
final class OpenDevices {
    /** An exit must not hang on a device that is stuck. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private static final Set<Entry> ENTRIES = new LinkedHashSet<>();

    static {
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(OpenDevices::closeAll, "jrxe-exit"));
        } catch (IllegalStateException _) {
            // The JVM is already exiting, so the caller has to close the device.
        }
    }

    private OpenDevices() {}

    /** A device's name from before it opens until it has closed. */
    static final class Entry {
        private final String name;
        private volatile @Nullable Device device;

        private Entry(String name) {
            this.name = name;
        }

        String name() {
            return name;
        }

        void opened(Device opened) {
            device = opened;
        }

        private void closeDevice() {
            Device open = device;
            if (open != null) {
                open.close();
            }
        }
    }

    /** Takes a name, or if that is null the first free one of jrxe0, jrxe1, ... */
    static synchronized Entry add(@Nullable String chosenName) {
        Set<String> taken = new HashSet<>();
        for (Entry entry : ENTRIES) {
            taken.add(entry.name);
        }
        String name = chosenName;
        for (int number = 0; name == null; number++) {
            String candidate = "jrxe".concat(Integer.toString(number));
            name = taken.contains(candidate) ? null : candidate;
        }
        var entry = new Entry(name);
        ENTRIES.add(entry);
        return entry;
    }

    static synchronized void remove(Entry entry) {
        ENTRIES.remove(entry);
        OpenDevices.class.notifyAll();
    }

    /** Also waits for a device that another hook is in the middle of closing. */
    private static synchronized void closeAll() {
        for (Entry entry : ENTRIES) {
            Thread.ofPlatform().name("jrxe-close").daemon().start(entry::closeDevice);
        }
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        try {
            while (!ENTRIES.isEmpty() && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(OpenDevices.class, deadline - System.nanoTime());
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
