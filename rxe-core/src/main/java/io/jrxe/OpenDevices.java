package io.jrxe;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The devices that this process has open. As the JVM exits, each disconnects its peers, so that they learn of a Ctrl-C.
 * The devices are not closed then, because every thread that waits on one would end in a stack trace.
 */
final class OpenDevices {
    private static final Set<Entry> ENTRIES = new LinkedHashSet<>();

    static {
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(OpenDevices::onExit, "jrxe-exit"));
        } catch (IllegalStateException _) {
            // The JVM is already exiting, so the caller has to close the device.
        }
    }

    private OpenDevices() {}

    /** Reserves a device's name from before the device opens until it has closed. */
    static final class Entry {
        private final String name;
        private volatile @Nullable Runnable exitAction;

        private Entry(String name) {
            this.name = name;
        }

        String name() {
            return name;
        }

        void atExit(Runnable action) {
            exitAction = action;
        }
    }

    /** Reserves a name. If that is null, it takes the first free one of jrxe0, jrxe1, ... */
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
    }

    private static synchronized List<Entry> entries() {
        return List.copyOf(ENTRIES);
    }

    private static void onExit() {
        for (Entry entry : entries()) {
            Runnable exitAction = entry.exitAction;
            if (exitAction != null) {
                exitAction.run();
            }
        }
    }
}
