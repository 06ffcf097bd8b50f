package io.jrxe.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.Rxe;
import io.jrxe.config.FaultPlan;
import io.jrxe.config.Settings;
import io.jrxe.link.Eventually;
import io.jrxe.link.LinkFixture;
import io.jrxe.programs.RcSide;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.SendRequest;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.TabularData;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MonitorTest {
    private final Settings.Builder settings =
            Settings.builder().port(LinkFixture.freeUdpPort()).name("watched").log();
    private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();

    private Set<ObjectName> beans() {
        return server.queryNames(null, null).stream()
                .filter(name -> name.getDomain().equals("io.jrxe") && "watched".equals(name.getKeyProperty("name")))
                .collect(Collectors.toSet());
    }

    /** Connects the device to itself, and writes once. */
    private static RcSide write(Device device, int keyDamage) {
        var a = new RcSide(device);
        var b = new RcSide(device);
        RcSide.connect(a, b);
        a.qp.postSend(new SendRequest()
                .write(b.region.address(), b.region.remoteKey() ^ keyDamage)
                .add(a.region, 0, 8)
                .signaled(true));
        a.cq.take(Eventually.TIMEOUT);
        return a;
    }

    @Test
    void jmxShowsTheCountersOfTheDeviceAndEachQpUntilItCloses() throws Exception {
        try (Device device = Rxe.open(settings.jmx(true).build())) {
            RcSide writer = write(device, 0);

            ObjectName name = beans().iterator().next();
            var table = (TabularData) server.getAttribute(name, "queue_pairs");
            assertThat(server.getAttribute(name, "sent_pkts"))
                    .isEqualTo(device.counters().get("sent_pkts"))
                    .isNotEqualTo(0L);
            assertThat(server.getAttribute(name, "link")).isEqualTo("linux");
            assertThat(table.size()).isEqualTo(2);
            assertThat(table.get(new Object[] {(long) writer.qp.number()}).get("sent_pkts"))
                    .isEqualTo(writer.qp.counters().get("sent_pkts"));
            assertThat(server.getMBeanInfo(name).getAttributes())
                    .hasSize(device.counters().size() + 3);
        }
        assertThat(beans()).isEmpty();
    }

    @Test
    void byDefaultADeviceJoinsAnMBeanServerThatSomethingElseStarted() {
        try (Device _ = Rxe.open(settings.build())) {
            Eventually.until("it is registered", () -> !beans().isEmpty());
        }
        assertThat(beans()).isEmpty();
    }

    @Test
    void theFlightRecorderGetsStateChangesRetransmissionsAndErrors(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("a.jfr");
        try (var recording = new Recording()) {
            recording.start();
            try (Device device = Rxe.open(settings.strict(true)
                    .faults(FaultPlan.parse("drop=write:nth=1"))
                    .build())) {
                write(device, 0x100);
            }
            recording.dump(file);
        }

        List<RecordedEvent> events = RecordingFile.readAllEvents(file);
        assertThat(events)
                .extracting(event -> event.getEventType().getName())
                .contains("io.jrxe.StateChange", "io.jrxe.Retransmission", "io.jrxe.Error");
        assertThat(events).anySatisfy(event -> {
            assertThat(event.getEventType().getName()).isEqualTo("io.jrxe.Error");
            assertThat(event.getString("device")).isEqualTo("watched");
            assertThat(event.getString("message")).contains("key");
        });
    }
}
