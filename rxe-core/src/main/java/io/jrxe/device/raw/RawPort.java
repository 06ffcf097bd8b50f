package io.jrxe.device.raw;

import io.jrxe.device.RxeDevice;
import io.jrxe.link.frame.FrameLink;
import io.jrxe.observe.Counter;
import io.jrxe.port.TxQueue;
import io.jrxe.runtime.DeviceRuntime;
import io.jrxe.verbs.Device;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Packet;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.locks.Condition;
import org.jspecify.annotations.Nullable;

/**
 * Sends and receives a device's datagrams as they are, on any link. The device keeps those for QP 1, so its CM still
 * works. It holds 4,096 unread datagrams, and loses any more.
 */
public final class RawPort {
    private static final int MAX_UNREAD = 4096;

    private final RxeDevice device;
    private final DeviceRuntime runtime;
    private final Condition arrived;
    private final Queue<Arrival> unread = new ArrayDeque<>();

    /** A datagram, and the device's time when it came. */
    public record Arrival(Datagram datagram, long nanos) {}

    public RawPort(Device device) {
        this.device = (RxeDevice) device;
        this.runtime = this.device.runtime();
        this.arrived = runtime.newCondition();
        runtime.run(() -> runtime.engine().divert(this::take));
        setIpId(0);
    }

    /** Chooses the IP ID of further packets, on the frame link. On a socket it is always 0, as it is at first here. */
    public void setIpId(int id) {
        if (device.link() instanceof FrameLink frames) {
            runtime.run(() -> frames.fixIpId(id));
        }
    }

    /** Whether the device is on the frame link, and nothing is at its other end. */
    public boolean isDetached() {
        return device.link() instanceof FrameLink frames && !frames.isAttached();
    }

    private boolean take(Datagram datagram) {
        if (datagram.length() >= Packet.BTH_BYTES
                && (datagram.buffer().bytes().getInt(datagram.start() + 4) & 0xFF_FFFF) == Packet.CM_QP) {
            return false;
        }
        if (unread.size() < MAX_UNREAD) {
            unread.add(new Arrival(datagram.copy(), nanoTime()));
            runtime.signalAll(arrived);
        }
        return true;
    }

    /**
     * Sends UDP payloads of at most {@link Packet#MAX_BYTES} back to back. No fault plan applies. Those that the link
     * has no room for are counted in {@code send_err}.
     *
     * @param seal whether the link is to write their ICRCs
     */
    public void send(Flow flow, List<byte[]> payloads, boolean seal) {
        runtime.run(() -> {
            TxQueue queue = runtime.engine().services().ports().portFor(flow).queue();
            for (byte[] payload : payloads) {
                if (!queue.hasRoom()) {
                    runtime.flush();
                }
                if (!queue.hasRoom()) {
                    runtime.engine().services().counters().count(Counter.SEND_ERR);
                    continue;
                }
                queue.add(flow, payload);
                if (!seal) {
                    queue.keepIcrcOfNewest();
                }
            }
            runtime.flush();
        });
    }

    /** Takes the next datagram, or returns null if none comes in time. */
    public @Nullable Arrival receive(Duration within) {
        return runtime.call(() -> runtime.await(arrived, () -> !unread.isEmpty(), within) ? unread.remove() : null);
    }

    public long nanoTime() {
        return device.nanoTime();
    }
}
