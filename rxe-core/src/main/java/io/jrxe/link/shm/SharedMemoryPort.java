package io.jrxe.link.shm;

import io.jrxe.link.LinkOptions;
import io.jrxe.observe.Cause;
import io.jrxe.port.TxQueue;
import io.jrxe.time.Timers;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries a device's packets through rings to the peers that share memory with it, and over UDP to the others. Traffic
 * starts on UDP, and moves to a ring once both ends have mapped it. Guarded by the device's lock, except where a method
 * says otherwise.
 */
public final class SharedMemoryPort {
    /** Every poll looks at each channel, and each takes 2 MiB. Further peers are reached over UDP. */
    static final int MAX_CHANNELS = 64;

    /** How often quiet channels are checked for a peer that has gone. */
    private static final long TICK_NANOS = 1_000_000_000;

    private final LinkOptions options;
    private final LongSupplier clock;
    private final Consumer<TxQueue> udp;
    private final Runnable wake;
    private final RingOpener opener;
    private final AddressPairs pairs = new AddressPairs();
    private final TxQueue doorbells = new TxQueue(PacketBuffer.allocateDirect(Packet.MAX_BYTES), 1);
    private final PacketBuffer buffer = PacketBuffer.allocateDirect(Packet.MAX_BYTES);
    private final Datagram view = new Datagram();
    private final Queue<RingChannel> closedChannels = new ConcurrentLinkedQueue<>();
    private volatile RingChannel[] channels = {};
    private volatile long nextTickAt = Timers.NEVER;
    private boolean hasReceived;

    /**
     * @param udp sends what a queue holds over the sockets, whose tap must be {@link #socketOptions}'s
     * @param wake has {@link #receive} called soon. Any thread may call it
     */
    public SharedMemoryPort(
            RingDirectory directory, LinkOptions options, LongSupplier clock, Consumer<TxQueue> udp, Runnable wake) {
        this.options = options;
        this.clock = clock;
        this.udp = udp;
        this.wake = wake;
        this.opener = new RingOpener(directory, options.udpPort(), wake);
    }

    /** The options for the sockets beside a port with these. */
    public static LinkOptions socketOptions(LinkOptions options) {
        return options.withTap(Doorbell.hiddenFrom(options.tap()));
    }

    /** Sends a queue's packets, up to the first that finds its socket full. */
    public void send(TxQueue queue) {
        long now = clock.getAsLong();
        while (queue.size() > 0) {
            RingChannel channel = channelFor(queue.flow(0), now);
            if (channel != null) {
                channel.write(queue);
            } else if (!queue.sendOldest(packetsForUdp(queue, now), udp)) {
                return;
            }
        }
    }

    private int packetsForUdp(TxQueue queue, long now) {
        int packets = 1;
        while (packets < queue.size() && channelFor(queue.flow(packets), now) == null) {
            packets++;
        }
        return packets;
    }

    private @Nullable RingChannel channelFor(Flow flow, long now) {
        if (flow.destination().isMulticast()) {
            return null;
        }
        AddressPair pair = pairs.findOrAdd(flow.source(), flow.destination());
        if (pair.channel == null) {
            tryToShare(pair, now);
        }
        RingChannel channel = pair.channel;
        if (channel == null || channel.isUsable(now)) {
            return channel;
        }
        // Only a receive can hand over what the peer has left in its ring.
        wake.run();
        return null;
    }

    private void tryToShare(AddressPair pair, long now) {
        if (!pair.isAttemptDue(now)) {
            return;
        }
        if (channels.length == MAX_CHANNELS) {
            pair.retryLater(now);
        } else if (pair.local.equals(pair.remote)) {
            addChannel(pair, RingFile.forOneAddress(), now);
        } else if (opener.start(pair, pair.nextAttemptCreates())) {
            pair.onAttemptStarted();
        }
    }

    private void addChannel(AddressPair pair, RingFile rings, long now) {
        var channel = new RingChannel(pair, rings, options, this::sendDoorbell, now);
        pair.channel = channel;
        RingChannel[] more = Arrays.copyOf(channels, channels.length + 1);
        more[channels.length] = channel;
        channels = more;
        nextTickAt = Math.min(nextTickAt, now + TICK_NANOS);
        // The thread that sleeps must do so with this ring's flag set.
        wake.run();
    }

    private void sendDoorbell(Flow flow, byte[] doorbell) {
        doorbells.add(flow, doorbell);
        udp.accept(doorbells);
        // One that found its socket full is repeated when the peer makes no progress.
        doorbells.sent(doorbells.size());
    }

    /**
     * Sees a datagram from a socket before the engine does. Returns true if it was a doorbell, which the engine must
     * not see.
     */
    public boolean takeDoorbell(Datagram datagram, Consumer<Datagram> receiver) {
        if (Doorbell.is(datagram)) {
            AddressPair pair = pairs.find(datagram.destination(), datagram.source());
            if (pair != null) {
                pair.lastDoorbellId = Doorbell.writerId(datagram);
                if (pair.channel != null) {
                    pair.channel.onDoorbell(pair.lastDoorbellId);
                }
            }
            return pair != null;
        }
        // Linux and NICs send from other ports, so they cost no attempt.
        if (datagram.sourcePort() == options.udpPort()
                && !datagram.destination().isMulticast()) {
            onUdpPacket(pairs.findOrAdd(datagram.destination(), datagram.source()), receiver);
        }
        return false;
    }

    /** The sender may have no channel yet, or have closed its own, or be a new device on a dead peer's address. */
    private void onUdpPacket(AddressPair pair, Consumer<Datagram> receiver) {
        long now = clock.getAsLong();
        RingChannel channel = pair.channel;
        if (channel != null) {
            channel.checkPeer();
            if (channel.isUsable(now)) {
                return;
            }
            drainAndClose(channel, receiver);
            pair.onNewPeer();
        }
        if (!pair.local.equals(pair.remote)) {
            tryToShare(pair, now);
        }
    }

    /** Hands over a bounded number of packets from each ring, and returns whether more are waiting. */
    public boolean receive(long now, Consumer<Datagram> receiver) {
        for (RingOpener.Result result = opener.takeResult(); result != null; result = opener.takeResult()) {
            onAttemptEnded(result, now);
        }
        boolean isTick = now >= nextTickAt;
        if (isTick) {
            nextTickAt = channels.length == 0 ? Timers.NEVER : now + TICK_NANOS;
        }
        boolean more = false;
        hasReceived = false;
        for (RingChannel channel : channels) {
            if (isTick ? !channel.isUsable(now) : channel.isPeerGone()) {
                drainAndClose(channel, receiver);
            } else {
                more |= read(channel, receiver) == RingChannel.Found.NOT_ALL;
            }
        }
        return more;
    }

    /** Whether the last {@link #receive} has handed over any packet. */
    public boolean hasReceived() {
        return hasReceived;
    }

    private void onAttemptEnded(RingOpener.Result result, long now) {
        AddressPair pair = result.pair();
        RingFile rings = result.rings();
        if (rings != null && channels.length < MAX_CHANNELS && pair.equals(pairs.find(pair.local, pair.remote))) {
            addChannel(pair, rings, now);
            return;
        }
        if (rings != null) {
            rings.close();
        }
        if (!result.isPeerRemote()) {
            pair.retryLater(now);
        }
    }

    private RingChannel.Found read(RingChannel channel, Consumer<Datagram> receiver) {
        RingChannel.Found found = channel.read(buffer, view, receiver);
        hasReceived |= found != RingChannel.Found.NOTHING;
        if (found == RingChannel.Found.DAMAGE) {
            options.warnings()
                    .accept(Cause.of(
                            "The process that has %s has damaged the memory that it shares with %s, so their packets "
                                    + "go over UDP. Look for a stray write in that process.",
                            channel.pair.remote, channel.pair.local));
            close(channel);
            channel.pair.retryLater(clock.getAsLong());
        }
        return found;
    }

    /** The bound is for a peer that says it has closed, and goes on writing. */
    private void drainAndClose(RingChannel channel, Consumer<Datagram> receiver) {
        channel.startReading();
        int batches = 0;
        while (read(channel, receiver) == RingChannel.Found.NOT_ALL && batches < RingChannel.BATCHES_PER_RING) {
            batches++;
        }
        close(channel);
    }

    private void close(RingChannel channel) {
        if (!channel.equals(channel.pair.channel)) {
            return;
        }
        channel.close();
        channel.pair.onChannelClosed();
        channels =
                Arrays.stream(channels).filter(other -> !other.equals(channel)).toArray(RingChannel[]::new);
        closedChannels.add(channel);
        wake.run();
    }

    /** Closes the channels of an address that the device no longer has. */
    public void removeAddress(Gid local) {
        for (RingChannel channel : channels) {
            if (channel.pair.local.equals(local)) {
                close(channel);
            }
        }
        pairs.removeIf(pair -> pair.local.equals(local));
    }

    /** How many bytes the rings to a peer hold. */
    public long unreadBytes(Gid peer) {
        long bytes = 0;
        for (RingChannel channel : channels) {
            bytes += channel.pair.remote.equals(peer) ? channel.unreadBytes() : 0;
        }
        return bytes;
    }

    /** When {@link #receive} is next due even if nothing arrives. It may be called without the lock. */
    public long deadline() {
        return nextTickAt;
    }

    /** Whether {@link #receive} has anything to read. For the progress thread, which needs no lock for it. */
    public boolean hasWork() {
        for (RingChannel channel : channels) {
            if (channel.hasWork()) {
                return true;
            }
        }
        return false;
    }

    /** Promises the peers that the rings will be read without a doorbell. For the progress thread, likewise. */
    public void stayAwake() {
        for (RingChannel channel : channels) {
            channel.setAwake(true);
        }
    }

    /** Asks the peers for doorbells, and returns false if there is work already. For the progress thread, likewise. */
    public boolean prepareToSleep() {
        for (RingChannel channel : channels) {
            channel.setAwake(false);
        }
        VarHandle.fullFence();
        return !hasWork();
    }

    /** For the progress thread, since it alone touches rings without the lock. */
    public void unmapClosedChannels() {
        for (RingChannel channel = closedChannels.poll(); channel != null; channel = closedChannels.poll()) {
            channel.unmap();
        }
    }

    /** Frees everything. No thread may use the port any more. */
    public void close() {
        opener.close();
        RingChannel[] open = channels;
        channels = new RingChannel[0];
        for (RingChannel channel : open) {
            channel.tellPeerOfClose();
            channel.unmap();
        }
        unmapClosedChannels();
    }
}
