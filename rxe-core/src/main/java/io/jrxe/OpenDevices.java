package io.jrxe;

import io.jrxe.config.FaultPlan;
import io.jrxe.control.ControlServer;
import io.jrxe.control.DeviceStatus;
import io.jrxe.device.RxeDevice;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The devices that this process has open. While there are any, {@code jrxe show} and {@code jrxe faults} can reach
 * them. As the JVM exits, after the application's own hooks, each disconnects its peers, so that they learn of a Ctrl-C.
 * The devices are not closed then, because every thread that waits on one would end in a stack trace.
 */
final class OpenDevices {
    private static final Set<Entry> ENTRIES = new LinkedHashSet<>();
    private static @Nullable ControlServer control;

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
        private volatile @Nullable RxeDevice device;
        private volatile @Nullable Runnable exitAction;

        private Entry(String name) {
            this.name = name;
        }

        String name() {
            return name;
        }

        void onOpened(RxeDevice opened, Runnable atExit) {
            device = opened;
            exitAction = atExit;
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
        if (control == null) {
            control = new ControlServer("java", new Controlled());
            control.start();
        }
        return entry;
    }

    static void remove(Entry entry) {
        ControlServer unneeded = null;
        synchronized (OpenDevices.class) {
            if (ENTRIES.remove(entry) && ENTRIES.isEmpty()) {
                unneeded = takeControl();
            }
        }
        if (unneeded != null) {
            unneeded.close();
        }
    }

    private static synchronized @Nullable ControlServer takeControl() {
        ControlServer taken = control;
        control = null;
        return taken;
    }

    private static final class Controlled implements ControlServer.Devices {
        private static List<RxeDevice> devices() {
            return entries().stream()
                    .flatMap(entry -> Stream.ofNullable(entry.device))
                    .toList();
        }

        @Override
        public List<DeviceStatus> status() {
            return devices().stream().map(RxeDevice::status).toList();
        }

        @Override
        public List<Long> setFaults(FaultPlan plan, OptionalLong pid) {
            long own = ProcessHandle.current().pid();
            if (pid.orElse(own) != own) {
                return List.of();
            }
            devices().forEach(device -> device.setFaults(plan));
            return List.of(own);
        }
    }

    private static synchronized List<Entry> entries() {
        return List.copyOf(ENTRIES);
    }

    private static void onExit() {
        try {
            if (!entries().isEmpty()) {
                ApplicationHooks.awaitOthers();
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        for (Entry entry : entries()) {
            Runnable exitAction = entry.exitAction;
            if (exitAction != null) {
                exitAction.run();
            }
        }
        ControlServer server = takeControl();
        if (server != null) {
            server.close();
        }
    }
}
