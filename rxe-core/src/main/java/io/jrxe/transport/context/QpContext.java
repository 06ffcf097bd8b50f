package io.jrxe.transport.context;

import io.jrxe.memory.AccessFlags;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketSink;
import io.jrxe.wire.PacketWriter;
import io.jrxe.wire.Psn;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A QP's number, state and attributes, which the specification calls its context. Only the QP changes it. */
public final class QpContext {
    public static final long MAX_MESSAGE_BYTES = 1L << 31;

    private final int number;
    private final QpCaps caps;
    private QpState state = QpState.RESET;
    private QpAttributes attributes = new QpAttributes();
    private int accessFlags;
    private @Nullable Flow flow;

    public QpContext(int number, QpCaps caps) {
        this.number = number;
        this.caps = caps;
    }

    public int number() {
        return number;
    }

    public QpCaps caps() {
        return caps;
    }

    public QpType type() {
        return caps.type();
    }

    public QpState state() {
        return state;
    }

    public QpAttributes attributes() {
        return attributes;
    }

    /** What the QP lets its peer do, as {@link AccessFlags}. */
    public int accessFlags() {
        return accessFlags;
    }

    public int mtuBytes() {
        return attributes.pathMtu().bytes();
    }

    /** The addresses of an RC or UC QP, from RTR on. */
    public Flow flow() {
        return Objects.requireNonNull(flow);
    }

    /** Starts a packet to the peer of an RC or UC QP. */
    public PacketWriter beginPacket(PacketSink sink, Opcode opcode, long position, int payloadBytes) {
        return sink.begin(flow(), opcode, attributes.destinationQp(), Psn.of(position), payloadBytes);
    }

    public void setState(QpState newState) {
        state = newState;
    }

    public void setAttributes(QpAttributes newAttributes) {
        attributes = newAttributes;
        accessFlags = AccessFlags.of(newAttributes.access());
    }

    public void setFlow(@Nullable Flow newFlow) {
        flow = newFlow;
    }

    @Override
    public String toString() {
        return "QP 0x%06x".formatted(number);
    }
}
