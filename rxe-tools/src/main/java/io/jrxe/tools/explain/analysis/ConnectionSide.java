package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.CapturedPacket;
import io.jrxe.tools.capture.FrameTime;
import io.jrxe.tools.explain.analysis.RequestType.Volume;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.wire.Header;
import io.jrxe.wire.Packet;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** One side of a connection: its address, QP and counters. */
final class ConnectionSide {
    static final int UNKNOWN = -1;

    private static final Metric[] METRICS = Metric.values();
    private static final RequestType[] OPERATIONS = RequestType.values();

    final TrackedConnection connection;
    Gid address;
    int qp = UNKNOWN;
    int mtu = UNKNOWN;
    int sourcePort = UNKNOWN;
    /** The requests that this side sends, and their responses. */
    RequestStream stream;

    @Nullable
    FrameTime lastSent;

    /** Its latest packet but for a DREP or REJ, which a device sends for a connection that it does not know too. */
    @Nullable
    FrameTime lastHeard;

    /** The first P_Key other than the default one, if it has sent one. */
    int pKey = Packet.DEFAULT_PKEY;

    final HeaderFault otherPKey = new HeaderFault();
    final HeaderFault clearDf = new HeaderFault();
    final HeaderFault wrongIpId = new HeaderFault();
    final DamagedPackets damaged = new DamagedPackets();

    private final long[] counts = new long[METRICS.length];
    private final long[] messages = new long[OPERATIONS.length];
    private final long[] bytes = new long[OPERATIONS.length];

    ConnectionSide(TrackedConnection connection, Gid address, MemoryQuotas quotas) {
        this.connection = connection;
        this.address = address;
        this.stream = new RequestStream(this, quotas);
    }

    ConnectionSide peer() {
        return connection.first == this ? connection.second : connection.first;
    }

    void add(Metric metric, long amount) {
        counts[metric.ordinal()] += amount;
    }

    long count(Metric metric) {
        return counts[metric.ordinal()];
    }

    boolean hasSent() {
        return lastSent != null;
    }

    void record(TimelineRow row) {
        connection.timeline.add(row);
    }

    /** Counts a request packet that the capture has not shown before. */
    void countRequest(CapturedPacket captured) {
        Packet packet = captured.packet();
        RequestType operation = RequestType.of(packet.opcode());
        messages[operation.ordinal()] += packet.opcode().startsMessage() ? 1 : 0;
        bytes[operation.ordinal()] += switch (operation) {
            case SEND, WRITE -> captured.payloadBytes();
            case READ -> captured.hasBytesAfterBth(Header.RETH.bytes()) ? packet.dmaLength() : 0;
            case COMPARE_AND_SWAP, FETCH_AND_ADD, ATOMIC_WRITE -> Long.BYTES;
            case FLUSH -> 0;
        };
    }

    /** Notes the header fields for which some receivers drop a packet. Call this after tracking the packet. */
    void checkHeaders(CapturedPacket captured) {
        damaged.onIntact(captured);
        if (captured.packet().pKey() != Packet.DEFAULT_PKEY) {
            pKey = otherPKey.wasSeen() ? pKey : captured.packet().pKey();
            otherPKey.onPacket(captured, this);
        }
        if (captured.clearDf()) {
            clearDf.onPacket(captured, this);
        }
        if (captured.condition() == CapturedPacket.Condition.WRONG_IP_ID) {
            if (!wrongIpId.wasSeen()) {
                record(TimelineRow.annotation(
                        captured.at(), this, EventKind.DAMAGED, "first ICRC that does not fit the IP ID or flags"));
            }
            wrongIpId.onPacket(captured, this);
        }
    }

    /** Every packet but the last of a message is exactly as long as its sender's path MTU. */
    void learnMtu(Packet packet) {
        int payload = packet.payloadBytes();
        if (!packet.opcode().endsMessage() && payload >= Mtu.MTU_256.bytes() && Integer.bitCount(payload) == 1) {
            mtu = payload;
        }
    }

    /** Merges in the state that another connection holds for this same side. */
    void merge(ConnectionSide other) {
        qp = qp == UNKNOWN ? other.qp : qp;
        mtu = other.mtu == UNKNOWN ? mtu : other.mtu;
        lastSent = other.lastSent == null ? lastSent : other.lastSent;
        lastHeard = other.lastHeard == null ? lastHeard : other.lastHeard;
        pKey = otherPKey.wasSeen() ? pKey : other.pKey;
        otherPKey.merge(other.otherPKey);
        clearDf.merge(other.clearDf);
        wrongIpId.merge(other.wrongIpId);
        Arrays.setAll(counts, i -> counts[i] + other.counts[i]);
        Arrays.setAll(messages, i -> messages[i] + other.messages[i]);
        Arrays.setAll(bytes, i -> bytes[i] + other.bytes[i]);
        if (other.stream.requestPackets() > stream.requestPackets() || !stream.hasStarted()) {
            RequestStream idle = stream;
            stream = other.stream;
            other.stream = idle;
            stream.moveTo(this);
        }
        stream.merge(other.stream);
    }

    Map<RequestType, Volume> operations() {
        var operations = new EnumMap<RequestType, Volume>(RequestType.class);
        for (RequestType operation : OPERATIONS) {
            var volume = new Volume(messages[operation.ordinal()], bytes[operation.ordinal()]);
            // A READ shows in its responses too, where the capture lacks the request or its length.
            volume = operation == RequestType.READ ? volume.atLeast(stream.readsAnswered()) : volume;
            if (volume.messages() > 0 || volume.bytes() > 0) {
                operations.put(operation, volume);
            }
        }
        return operations;
    }

    ConnectionReport.SideReport toReport() {
        var named = new EnumMap<Metric, Long>(Metric.class);
        for (Metric metric : METRICS) {
            named.put(metric, count(metric));
        }
        return new ConnectionReport.SideReport(toString(), known(qp), known(mtu), operations(), named, stream.plot());
    }

    private static OptionalInt known(int value) {
        return value == UNKNOWN ? OptionalInt.empty() : OptionalInt.of(value);
    }

    @Override
    public String toString() {
        return TextFormat.address(address);
    }
}
