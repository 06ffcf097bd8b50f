package io.jrxe.sim;

import io.jrxe.host.Network;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The settings of a simulated device. No system property or environment variable applies, so that a run depends only on
 * its seed.
 */
public final class DeviceSpec {
    static final int MIN_RECEIVE_BUFFER_BYTES = 16 << 10;
    private static final long MIN_BOTTLENECK_BITS_PER_SECOND = 1_000_000;

    final List<Gid> addresses = new ArrayList<>();
    Mtu mtu = Mtu.MTU_4096;
    boolean strict;
    int receiveBufferBytes = 8 << 20;

    /** 0 if there is no bottleneck. */
    long bottleneckBitsPerSecond;

    int bottleneckQueueBytes;

    /** Creates a spec with the defaults, which include adaptive recovery. */
    public DeviceSpec() {}

    DeviceSpec copy() {
        DeviceSpec copy = new DeviceSpec().mtu(mtu).strict(strict).receiveBuffer(receiveBufferBytes);
        copy.addresses.addAll(addresses);
        copy.bottleneckBitsPerSecond = bottleneckBitsPerSecond;
        copy.bottleneckQueueBytes = bottleneckQueueBytes;
        return copy;
    }

    /** Appends an address to the GID table. Without any, the nth device has 10.0.0.n and fd00::n. */
    public DeviceSpec address(InetAddress address) {
        Gid gid = Gid.of(address);
        if (gid.isMulticast() || address.isAnyLocalAddress() || addresses.contains(gid)) {
            throw new IllegalArgumentException(
                    "A device needs distinct unicast addresses, and cannot take " + gid + ".");
        }
        if (addresses.size() == Network.MAX_GIDS) {
            throw new IllegalArgumentException("A device has at most " + Network.MAX_GIDS + " addresses.");
        }
        addresses.add(gid);
        return this;
    }

    /** Sets the active MTU. The default is 4096. */
    public DeviceSpec mtu(Mtu value) {
        mtu = Objects.requireNonNull(value, "mtu");
        return this;
    }

    /** Chooses plain go-back-N on the specification's timers, in place of adaptive recovery. */
    public DeviceSpec strict(boolean value) {
        strict = value;
        return this;
    }

    /**
     * Sets the size of the device's socket buffer, as Linux counts it. Packets that do not fit are lost. The default is
     * 8 MiB.
     */
    public DeviceSpec receiveBuffer(int bytes) {
        if (bytes < MIN_RECEIVE_BUFFER_BYTES) {
            throw new IllegalArgumentException("A receive buffer must have at least %d bytes, but has %d."
                    .formatted(MIN_RECEIVE_BUFFER_BYTES, bytes));
        }
        receiveBufferBytes = bytes;
        return this;
    }

    /**
     * Puts a switch port in front of the device, through which all its packets arrive. The port starts to give
     * congestion marks when 1/32 of its queue is full, marks every packet from a quarter on, and loses what does not
     * fit. By default there is none.
     *
     * @param bitsPerSecond at least a million
     * @param queueBytes at least 16 KiB
     */
    public DeviceSpec bottleneck(long bitsPerSecond, int queueBytes) {
        if (bitsPerSecond < MIN_BOTTLENECK_BITS_PER_SECOND || queueBytes < MIN_RECEIVE_BUFFER_BYTES) {
            throw new IllegalArgumentException(
                    "A bottleneck needs at least %d bits a second and a queue of %d bytes, but has %d and %d."
                            .formatted(
                                    MIN_BOTTLENECK_BITS_PER_SECOND,
                                    MIN_RECEIVE_BUFFER_BYTES,
                                    bitsPerSecond,
                                    queueBytes));
        }
        bottleneckBitsPerSecond = bitsPerSecond;
        bottleneckQueueBytes = queueBytes;
        return this;
    }

    @Override
    public String toString() {
        String bottleneck = bottleneckBitsPerSecond == 0
                ? ""
                : ", bottleneck=%d b/s with %d bytes".formatted(bottleneckBitsPerSecond, bottleneckQueueBytes);
        return "DeviceSpec[addresses=%s, mtu=%d, strict=%b, receiveBuffer=%d%s]"
                .formatted(addresses, mtu.bytes(), strict, receiveBufferBytes, bottleneck);
    }
}
