package io.jrxe.monitor;

import io.jrxe.observe.Cause;
import java.lang.management.ManagementFactory;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.management.JMException;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * Registers a device in the platform MBean server. Starting that server takes longer than opening a device. So by
 * default the device only checks, once a second, whether a console or an exporter has started it.
 */
public final class JmxRegistration {
    private final JmxDevice device;
    private final Consumer<Cause> warnings;
    private @Nullable Runnable undo;
    private boolean closed;

    public JmxRegistration(JmxDevice device, Consumer<Cause> warnings) {
        this.device = device;
        this.warnings = warnings;
    }

    public synchronized void start(boolean atOnce) {
        if (closed) {
            return;
        }
        if (atOnce) {
            undo = Server.register(device, warnings);
        } else {
            Future<?> poll = ForkJoinPool.commonPool().schedule(this::poll, 1, TimeUnit.SECONDS);
            undo = () -> poll.cancel(false);
        }
    }

    private void poll() {
        start(Server.isRunning());
    }

    public synchronized void close() {
        closed = true;
        if (undo != null) {
            undo.run();
        }
    }

    /** This is a separate class, so that verifying the outer class loads no JMX class. */
    private static final class Server {
        static boolean isRunning() {
            return !MBeanServerFactory.findMBeanServer(null).isEmpty();
        }

        /** Returns what unregisters it, or null if it could not be registered. */
        static @Nullable Runnable register(JmxDevice device, Consumer<Cause> warnings) {
            try {
                String id = "io.jrxe:type=Device,name=%s,guid=%016x".formatted(device.name(), device.guid());
                var name = new ObjectName(id);
                ManagementFactory.getPlatformMBeanServer().registerMBean(new DeviceBean(device), name);
                return () -> unregister(name);
            } catch (JMException e) {
                warnings.accept(Cause.of("The device is not visible in JMX: %s.", e.toString()));
                return null;
            }
        }

        private static void unregister(ObjectName name) {
            try {
                ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
            } catch (JMException _) {
                // Somebody else has removed it.
            }
        }
    }
}
