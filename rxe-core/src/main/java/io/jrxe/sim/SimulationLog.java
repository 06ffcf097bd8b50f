package io.jrxe.sim;

import io.jrxe.config.LogTopic;
import io.jrxe.link.capture.Tap;
import io.jrxe.monitor.IncidentLog;
import io.jrxe.monitor.PacketTrace;
import io.jrxe.observe.Incident;
import io.jrxe.sim.virtual.VirtualClock;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Packet;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What simulated devices log: the lines of real ones, to the same places, but with virtual times. */
final class SimulationLog implements Tap {
    private final VirtualClock clock;
    private final boolean isMuted;
    private final Set<LogTopic> topics = EnumSet.noneOf(LogTopic.class);
    private final Map<String, IncidentLog> logsByDevice = new LinkedHashMap<>();
    private final Packet packet = new Packet();

    SimulationLog(VirtualClock clock, boolean isMuted) {
        this.clock = clock;
        this.isMuted = isMuted;
        setTopics(List.of(LogTopic.ERRORS));
    }

    void setTopics(List<LogTopic> chosen) {
        topics.clear();
        if (!isMuted) {
            topics.addAll(chosen);
        }
    }

    void report(String deviceName, Incident incident) {
        if (!topics.isEmpty()) {
            logsByDevice
                    .computeIfAbsent(deviceName, _ -> new IncidentLog(() -> clock + " " + deviceName, topics))
                    .write(incident, clock.now());
        }
    }

    @Override
    public void sent(Datagram datagram) {
        if (topics.contains(LogTopic.PACKETS)) {
            System.err.println("%s %s > %s %s"
                    .formatted(
                            clock, datagram.source(), datagram.destination(), PacketTrace.describe(datagram, packet)));
        }
    }

    @Override
    public void received(Datagram datagram) {}

    void close() {
        logsByDevice.values().forEach(IncidentLog::close);
    }
}
