package io.jrxe.sim;

import io.jrxe.sim.TracePacket.Field;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Opcode.Part;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import io.jrxe.wire.PacketWriter;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;

/** Turns the packets of a trace into bytes, and back. */
final class TraceCodec {
    private TraceCodec() {}

    /** Refuses a value that does not fit its field, and makes a 32-bit one unsigned. */
    static long normalized(Field field, long value) {
        long max = switch (field) {
            case ACK_REQUESTED, SOLICITED, ECN_MARKED -> 1;
            case FLUSH_PLACEMENT -> 0xF;
            case SYNDROME -> 0xFF;
            case PAYLOAD_BYTES -> Packet.MAX_PAYLOAD_BYTES;
            case PSN, MSN, DESTINATION_QP, SOURCE_QP -> Psn.MASK;
            case Q_KEY, REMOTE_KEY, DMA_LENGTH, IMMEDIATE, INVALIDATE_KEY -> 0xFFFF_FFFFL;
            case REMOTE_ADDRESS, SWAP_OR_ADD, COMPARE, ORIGINAL_VALUE -> -1;
        };
        long unsigned = max == 0xFFFF_FFFFL && value == (int) value ? value & max : value;
        if (Long.compareUnsigned(unsigned, max) > 0) {
            throw new IllegalArgumentException("%s must be from 0 to %d, but is %d.".formatted(field, max, value));
        }
        return unsigned;
    }

    static TracePacket decode(Packet packet) {
        Opcode opcode = packet.opcode();
        Map<Field, Long> fields = new EnumMap<>(Field.class);
        for (Field field : Field.values()) {
            if (isIn(opcode, field) && field != Field.ECN_MARKED) {
                fields.put(field, normalized(field, read(packet, field)));
            }
        }
        byte[] payload = packet.buffer().copyOfRange(packet.payloadOffset(), packet.payloadBytes());
        return new TracePacket(opcode.kind(), Part.of(opcode.startsMessage(), opcode.endsMessage()), fields, payload);
    }

    private static boolean isIn(Opcode opcode, Field field) {
        return switch (field) {
            case PSN, DESTINATION_QP, ACK_REQUESTED, SOLICITED, PAYLOAD_BYTES, ECN_MARKED -> true;
            case Q_KEY, SOURCE_QP -> opcode.has(Header.DETH);
            case FLUSH_PLACEMENT -> opcode.has(Header.FETH);
            case REMOTE_ADDRESS, REMOTE_KEY -> opcode.has(Header.RETH) || opcode.has(Header.ATOMIC_ETH);
            case DMA_LENGTH -> opcode.has(Header.RETH);
            case SWAP_OR_ADD, COMPARE -> opcode.has(Header.ATOMIC_ETH);
            case SYNDROME, MSN -> opcode.has(Header.AETH);
            case ORIGINAL_VALUE -> opcode.has(Header.ATOMIC_ACK_ETH);
            case IMMEDIATE -> opcode.has(Header.IMMDT);
            case INVALIDATE_KEY -> opcode.has(Header.IETH);
        };
    }

    private static long read(Packet packet, Field field) {
        return switch (field) {
            case PSN -> packet.psn();
            case DESTINATION_QP -> packet.destinationQp();
            case ACK_REQUESTED -> packet.ackRequested() ? 1 : 0;
            case SOLICITED -> packet.solicited() ? 1 : 0;
            case Q_KEY -> packet.qKey();
            case SOURCE_QP -> packet.sourceQp();
            case FLUSH_PLACEMENT -> packet.flushPlacement();
            case REMOTE_ADDRESS -> packet.remoteAddress();
            case REMOTE_KEY -> packet.remoteKey();
            case DMA_LENGTH -> packet.dmaLength();
            case SWAP_OR_ADD -> packet.swapOrAdd();
            case COMPARE -> packet.compare();
            case SYNDROME -> packet.syndrome();
            case MSN -> packet.msn();
            case ORIGINAL_VALUE -> packet.originalValue();
            case IMMEDIATE -> packet.immediate();
            case INVALIDATE_KEY -> packet.invalidateKey();
            case PAYLOAD_BYTES -> packet.payloadBytes();
            case ECN_MARKED -> throw new AssertionError("The mark is in the IP header.");
        };
    }

    /** Returns the packet's bytes, with room for the ICRC. It goes to {@code defaultQp} unless it names another. */
    static byte[] encode(TracePacket trace, QpType service, int defaultQp) {
        Opcode opcode = opcodeOf(trace, service);
        byte[] payload = trace.payload();
        Map<Field, Long> fields = new EnumMap<>(Map.of(
                Field.DESTINATION_QP, (long) defaultQp,
                Field.SOURCE_QP, (long) ScriptedPeer.QP_NUMBER,
                Field.DMA_LENGTH, (long) payload.length,
                Field.SYNDROME, (long) Syndrome.ACK,
                Field.FLUSH_PLACEMENT, (long) Packet.FLUSH_GLOBAL));
        fields.putAll(trace.fields);
        ToLongFunction<Field> wide = field -> fields.getOrDefault(field, 0L);
        ToIntFunction<Field> narrow = field -> (int) wide.applyAsLong(field);

        PacketBuffer buffer = PacketBuffer.wrap(new byte[2 * Packet.MAX_BYTES]);
        PacketWriter writer = new PacketWriter()
                .begin(
                        buffer,
                        0,
                        opcode,
                        narrow.applyAsInt(Field.DESTINATION_QP),
                        narrow.applyAsInt(Field.PSN),
                        payload.length)
                .ackRequested(narrow.applyAsInt(Field.ACK_REQUESTED) == 1)
                .solicited(narrow.applyAsInt(Field.SOLICITED) == 1)
                .payload(payload);
        long address = wide.applyAsLong(Field.REMOTE_ADDRESS);
        int key = narrow.applyAsInt(Field.REMOTE_KEY);
        for (Header header : Header.values()) {
            if (opcode.has(header)) {
                switch (header) {
                    case DETH -> writer.deth(narrow.applyAsInt(Field.Q_KEY), narrow.applyAsInt(Field.SOURCE_QP));
                    case FETH -> writer.feth(narrow.applyAsInt(Field.FLUSH_PLACEMENT), false);
                    case RETH -> writer.reth(address, key, wide.applyAsLong(Field.DMA_LENGTH));
                    case ATOMIC_ETH ->
                        writer.atomicEth(
                                address, key, wide.applyAsLong(Field.SWAP_OR_ADD), wide.applyAsLong(Field.COMPARE));
                    case AETH -> writer.aeth(narrow.applyAsInt(Field.SYNDROME), narrow.applyAsInt(Field.MSN));
                    case ATOMIC_ACK_ETH -> writer.originalValue(wide.applyAsLong(Field.ORIGINAL_VALUE));
                    case IMMDT -> writer.immediate(narrow.applyAsInt(Field.IMMEDIATE));
                    case IETH -> writer.invalidateKey(narrow.applyAsInt(Field.INVALIDATE_KEY));
                }
            }
        }
        return buffer.copyOfRange(0, writer.length());
    }

    private static Opcode opcodeOf(TracePacket trace, QpType service) {
        Set<Field> given = trace.fields.keySet();
        QpType unlessUd = trace.kind == Opcode.Kind.CNP ? QpType.RC : service;
        Opcode opcode = Opcode.of(
                given.contains(Field.Q_KEY) ? QpType.UD : unlessUd,
                trace.kind,
                trace.part,
                given.contains(Field.IMMEDIATE),
                given.contains(Field.INVALIDATE_KEY));
        for (Field field : given) {
            if (!isIn(opcode, field)) {
                throw new IllegalArgumentException(
                        "%s has no %s, so %s cannot be sent.".formatted(opcode, field, trace));
            }
        }
        return opcode;
    }
}
