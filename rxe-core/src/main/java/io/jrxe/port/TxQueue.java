package io.jrxe.port;

import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import io.jrxe.wire.PacketSink;
import io.jrxe.wire.PacketWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A port's send queue: the packets that the engine has written and the link has not yet sent. They lie back to back in
 * one buffer, so that a run of equal ones can leave in one system call. Guarded by the device's lock.
 */
public final class TxQueue implements PacketSink {
    private static final int NO_BIT = -1;

    /** In place of a bit to flip: the packet's last four bytes stay as they are. */
    private static final int KEEP_ICRC = -2;

    private final PacketBuffer buffer;
    private final PacketWriter writer = new PacketWriter();
    private final Datagram datagram = new Datagram();
    private final Icrc icrc = new Icrc();
    private final @Nullable Flow[] flows;
    /** Packet i lies from {@code starts[i]} to {@code starts[i + 1]}. */
    private final int[] starts;

    private final int[] bitsToFlip;
    private final List<Gid> paused = new ArrayList<>();
    private Runnable onResume = () -> {};

    private int first;
    private int end;

    /** The newest packets, while {@link #sendOldest} keeps them out of a sender's view. */
    private int hidden;

    private int recordedEnd;
    private int failed;

    public TxQueue(PacketBuffer buffer, int maxPackets) {
        this.buffer = buffer;
        this.flows = new Flow[maxPackets];
        this.starts = new int[maxPackets + 1];
        this.bitsToFlip = new int[maxPackets];
    }

    @Override
    public boolean hasRoom() {
        return end < flows.length
                && starts[end] + Packet.MAX_BYTES <= buffer.bytes().capacity();
    }

    @Override
    public PacketWriter begin(Flow flow, Opcode opcode, int destinationQp, int psn, int payloadBytes) {
        writer.begin(buffer, starts[end], opcode, destinationQp, psn, payloadBytes);
        stage(flow, writer.length());
        return writer;
    }

    @Override
    public void commit() {
        end++;
    }

    /** Changes the flow of the packet that has been begun. */
    public void setFlowOfNext(Flow flow) {
        flows[end] = flow;
    }

    /** Adds a packet that was written elsewhere. The queue must have room. */
    public void add(Flow flow, byte[] packet) {
        buffer.bytes().put(starts[end], packet);
        stage(flow, packet.length);
        commit();
    }

    /** Has one bit of the newest packet flipped after its ICRC is written, to simulate corruption. */
    public void corruptNewest(int bitIndex) {
        bitsToFlip[end - 1] = bitIndex;
    }

    /** Has the newest packet sent as it is, whatever its ICRC. */
    public void keepIcrcOfNewest() {
        bitsToFlip[end - 1] = KEEP_ICRC;
    }

    private void stage(Flow flow, int length) {
        flows[end] = flow;
        starts[end + 1] = starts[end] + length;
        bitsToFlip[end] = NO_BIT;
    }

    /** How many packets wait. They are numbered from 0, oldest first. */
    public int size() {
        return end - first - hidden;
    }

    /** Shows a sender only the oldest packets, and returns whether it has removed them all. */
    public boolean sendOldest(int packets, Consumer<TxQueue> sender) {
        int newer = size() - packets;
        hidden += newer;
        try {
            sender.accept(this);
            return size() == 0;
        } finally {
            hidden -= newer;
        }
    }

    /** Asks the port to write no more for a destination than ACKs, while it goes on serving the others. */
    public void pause(Gid destination) {
        paused.add(destination);
    }

    public void resume(Gid destination) {
        paused.remove(destination);
        onResume.run();
    }

    public boolean isPaused(Gid destination) {
        return paused.contains(destination);
    }

    boolean hasPaused() {
        return !paused.isEmpty();
    }

    void onResume(Runnable action) {
        onResume = action;
    }

    public PacketBuffer buffer() {
        return buffer;
    }

    public Flow flow(int index) {
        return Objects.requireNonNull(flows[first + index]);
    }

    public int start(int index) {
        return starts[first + index];
    }

    public int length(int index) {
        return start(index + 1) - start(index);
    }

    /** A packet as it goes from and to {@code udpPort}. The view is valid until the next call. */
    public Datagram view(int index, int udpPort) {
        return view(index, udpPort, udpPort);
    }

    private Datagram view(int index, int sourcePort, int udpPort) {
        Flow flow = flow(index);
        return datagram.payload(buffer, start(index), length(index))
                .from(flow.source(), sourcePort)
                .to(flow.destination(), udpPort)
                .trafficClass(flow.trafficClass());
    }

    /** The oldest packet, for a receiver that reads it in place. Only one that is to be corrupted needs its ICRC. */
    public Datagram viewInPlace(int udpPort) {
        return bitsToFlip[first] == NO_BIT ? view(0, udpPort).withoutIcrc() : writeIcrc(0, udpPort, 0);
    }

    /** Writes a packet's ICRC for the IP ID that it will get, and returns its {@link #view}. */
    public Datagram writeIcrc(int index, int udpPort, int ipId) {
        return writeIcrc(index, udpPort, udpPort, ipId);
    }

    /** As {@link #writeIcrc(int, int, int)}, for a packet that leaves from another port. */
    public Datagram writeIcrc(int index, int sourcePort, int udpPort, int ipId) {
        int bit = bitsToFlip[first + index];
        if (bit == KEEP_ICRC) {
            return view(index, sourcePort, udpPort);
        }
        icrc.write(view(index, sourcePort, udpPort), ipId);
        if (bit != NO_BIT) {
            int at = start(index) + bit / Byte.SIZE;
            buffer.bytes().put(at, (byte) (buffer.bytes().get(at) ^ (1 << (bit % Byte.SIZE))));
            // Writing the ICRC again would make it match the damaged packet, so the next flip must hit the ICRC itself.
            bitsToFlip[first + index] = length(index) * Byte.SIZE - 1;
        }
        return datagram;
    }

    /** Returns true once for each packet, so that one which had to wait for its socket is captured only once. */
    public boolean markRecorded(int index) {
        boolean isNew = first + index >= recordedEnd;
        recordedEnd = Math.max(recordedEnd, first + index + 1);
        return isNew;
    }

    /** Removes the oldest packets, which have been sent. */
    public void sent(int packets) {
        first += packets;
        if (first == end) {
            first = end = recordedEnd = 0;
        }
    }

    /** Removes the oldest packets, which the host has refused to send. To the transport they are lost on the wire. */
    public void failed(int packets) {
        failed += packets;
        sent(packets);
    }

    /** How many packets have failed since the last call. */
    public int takeFailures() {
        int count = failed;
        failed = 0;
        return count;
    }
}
