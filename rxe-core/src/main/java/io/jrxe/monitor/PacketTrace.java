package io.jrxe.monitor;

import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Packet;
import io.jrxe.wire.cm.CmMessage;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Locale;
import java.util.function.Consumer;

/** A line for each datagram. Guarded by the device's lock, outside which the lines are written. */
public final class PacketTrace {
    private final String deviceName;
    private final AsyncLogWriter asyncWriter;
    private final Consumer<String> output;
    private final Packet packet = new Packet();
    private long linesLost;

    PacketTrace(String deviceName, AsyncLogWriter asyncWriter, Consumer<String> output) {
        this.output = output;
        this.deviceName = deviceName;
        this.asyncWriter = asyncWriter;
    }

    void add(long epochNanos, String direction, Datagram datagram) {
        Gid source = datagram.source();
        Gid destination = datagram.destination();
        String content = describe(datagram, packet);
        long lostBefore = linesLost;
        boolean queued = asyncWriter.add(() -> {
            if (lostBefore > 0) {
                output.accept(deviceName + ": " + lostBefore + " packets were left out. A capture keeps them all.");
            }
            var time = Instant.ofEpochSecond(0, epochNanos).atZone(ZoneId.systemDefault());
            output.accept("%tT.%06d %s %s %s > %s %s"
                    .formatted(time, time.getNano() / 1000, deviceName, direction, source, destination, content));
        });
        linesLost = queued ? 0 : lostBefore + 1;
    }

    /** {@code packet} is overwritten. */
    public static String describe(Datagram datagram, Packet packet) {
        Packet.Shape shape = packet.wrap(datagram.buffer(), datagram.start(), datagram.length());
        if (shape != Packet.Shape.VALID) {
            return datagram.length() + " bytes, "
                    + shape.name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
        CmMessage message = CmMessage.parse(packet);
        return message == null ? packet.toString() : "CM " + message.kind();
    }
}
