package io.jrxe.monitor;

import io.jrxe.config.LogTopic;
import io.jrxe.config.Settings;
import io.jrxe.device.RxeDevice;
import io.jrxe.link.capture.PcapWriter;
import io.jrxe.link.capture.Tap;
import io.jrxe.observe.Cause;
import io.jrxe.observe.Incident;
import io.jrxe.verbs.VerbsException;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/** Everything that watches one device. The logging back end, JFR and JMX are loaded only when they are first needed. */
public final class Monitor implements AutoCloseable {
    private final String deviceName;
    private final Settings settings;
    private final IncidentLog log;
    private final AsyncLogWriter asyncWriter = new AsyncLogWriter();
    private final @Nullable PcapWriter capture;
    private volatile @Nullable JmxRegistration jmx;

    /** Opens the capture file, if there is to be one. */
    public Monitor(String deviceName, Settings settings) {
        this.deviceName = deviceName;
        this.settings = settings;
        this.log = new IncidentLog(() -> deviceName, settings.log());
        this.capture = settings.capture().isPresent()
                ? PcapWriter.resume(settings.capture().get())
                : null;
    }

    /** Reports an incident. Never called under the device's lock. */
    public void report(Incident incident) {
        if (FlightRecorder.isInitialized()) {
            FlightEvents.record(deviceName, incident);
        }
        log.write(incident, System.nanoTime());
    }

    /** Reports a warning. Never called under the device's lock. */
    public void warn(Cause cause) {
        report(new Incident(Incident.Kind.WARNING, 0, cause));
    }

    /** Has another thread report a warning, for a caller that holds the device's lock. */
    public void warnAsync(Cause cause) {
        asyncWriter.add(() -> warn(cause));
    }

    public Tap tap() {
        boolean traced = settings.log().contains(LogTopic.PACKETS);
        return traced || capture != null
                ? new PacketRecorder(
                        capture,
                        traced ? new PacketTrace(deviceName, asyncWriter, line -> System.err.println(line)) : null)
                : Tap.NONE;
    }

    /** Offers the counters through JMX. */
    public void registerJmx(RxeDevice device, String link) {
        if (settings.jmx().orElse(true)) {
            var registration = new JmxRegistration(
                    new JmxDevice(device.name(), device.guid(), link, device::gids, device.runtime()), this::warn);
            jmx = registration;
            registration.start(settings.jmx().isPresent());
        }
    }

    @Override
    public void close() {
        JmxRegistration registration = jmx;
        if (registration != null) {
            registration.close();
        }
        asyncWriter.close();
        try {
            if (capture != null) {
                capture.close();
            }
        } catch (VerbsException e) {
            warn(() -> String.valueOf(e.getMessage()));
        }
        log.close();
    }
}
