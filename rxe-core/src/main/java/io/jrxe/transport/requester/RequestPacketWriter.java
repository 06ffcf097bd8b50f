package io.jrxe.transport.requester;

import io.jrxe.memory.AccessFlags;
import io.jrxe.memory.MemoryFault;
import io.jrxe.memory.QpMemory;
import io.jrxe.transport.context.QpContext;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Operation;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketSink;
import io.jrxe.wire.PacketWriter;
import io.jrxe.wire.Psn;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Builds one request packet from a send WQE (rxe: init_req_packet). */
final class RequestPacketWriter {
    private final QpContext context;
    private final QpMemory memory;

    RequestPacketWriter(QpContext context, QpMemory memory) {
        this.context = context;
        this.memory = memory;
    }

    /**
     * Sends the packet at {@code position}, and returns the length of its data. A READ asks for the responses up to
     * {@code end}.
     */
    int write(PacketSink sink, SendWqe wqe, long position, long end, boolean ackRequested) throws MemoryFault {
        // The buffer of a READ or an atomic is checked only when its response comes, as by rxe and by NICs.
        if (position == wqe.first && wqe.packets > 1 && !wqe.isRdAtomic()) {
            memory.checkReadable(wqe.sgList);
        }
        PacketWriter packet = wqe.isRdAtomic() ? rdAtomic(sink, wqe, position, end) : data(sink, wqe, position);
        packet.ackRequested(ackRequested);
        sink.commit();
        return wqe.isRdAtomic() ? 0 : dataBytes(wqe, position);
    }

    private int dataBytes(SendWqe wqe, long position) {
        return position == wqe.end() - 1
                ? (int) (wqe.length - (position - wqe.first) * context.mtuBytes())
                : context.mtuBytes();
    }

    private PacketWriter data(PacketSink sink, SendWqe wqe, long position) throws MemoryFault {
        boolean last = position == wqe.end() - 1;
        long offset = (position - wqe.first) * context.mtuBytes();
        int bytes = dataBytes(wqe, position);
        Opcode.Kind kind = wqe.operation == Operation.SEND ? Opcode.Kind.SEND : Opcode.Kind.WRITE;
        Opcode opcode = Opcode.of(
                context.type(), kind, Opcode.Part.of(position == wqe.first, last), wqe.hasImmediate, wqe.invalidates);
        PacketWriter packet;
        if (wqe.ah == null) {
            packet = context.beginPacket(sink, opcode, position, bytes);
        } else {
            packet = sink.begin(wqe.ah.flow(), opcode, wqe.remoteQp, Psn.of(position), bytes);
            packet.deth(wqe.qKey < 0 ? context.attributes().qKey() : wqe.qKey, context.number());
        }
        packet.solicited(last && wqe.solicited && (kind == Opcode.Kind.SEND || wqe.hasImmediate));
        if (opcode.has(Header.RETH)) {
            packet.reth(wqe.remoteAddress, wqe.key, wqe.length);
        }
        if (opcode.has(Header.IMMDT)) {
            packet.immediate(wqe.immediate);
        }
        if (opcode.has(Header.IETH)) {
            packet.invalidateKey(wqe.key);
        }
        if (wqe.isInline) {
            MemorySegment.copy(wqe.inline, offset, packet.memory(), packet.payloadOffset(), bytes);
        } else {
            memory.gather(wqe.sgList, offset, packet.memory(), packet.payloadOffset(), bytes);
        }
        return packet;
    }

    private PacketWriter rdAtomic(PacketSink sink, SendWqe wqe, long position, long end) {
        return switch (wqe.operation) {
            case READ -> {
                long offset = (position - wqe.first) * context.mtuBytes();
                long bytes = Math.min(wqe.length - offset, (end - position) * context.mtuBytes());
                // rxe responds to a duplicate zero-length READ only if its rkey is 0 (rxe: duplicate_request).
                yield context.beginPacket(sink, Opcode.RC_READ_REQUEST, position, 0)
                        .reth(wqe.remoteAddress + offset, bytes == 0 ? 0 : wqe.key, bytes);
            }
            case COMPARE_AND_SWAP ->
                context.beginPacket(sink, Opcode.RC_COMPARE_AND_SWAP, position, 0)
                        .atomicEth(wqe.remoteAddress, wqe.key, wqe.operand, wqe.compare);
            case FETCH_AND_ADD ->
                context.beginPacket(sink, Opcode.RC_FETCH_AND_ADD, position, 0)
                        .atomicEth(wqe.remoteAddress, wqe.key, wqe.operand, 0);
            case ATOMIC_WRITE -> {
                PacketWriter packet = context.beginPacket(sink, Opcode.RC_ATOMIC_WRITE, position, Long.BYTES);
                packet.memory().set(ValueLayout.JAVA_LONG_UNALIGNED, packet.payloadOffset(), wqe.operand);
                yield packet.reth(wqe.remoteAddress, wqe.key, Long.BYTES);
            }
            case FLUSH -> {
                int placement = (AccessFlags.has(wqe.access, Access.FLUSH_GLOBAL) ? Packet.FLUSH_GLOBAL : 0)
                        | (AccessFlags.has(wqe.access, Access.FLUSH_PERSISTENT) ? Packet.FLUSH_PERSISTENT : 0);
                yield context.beginPacket(sink, Opcode.RC_FLUSH, position, 0)
                        .feth(placement, wqe.flushesRegion)
                        .reth(wqe.remoteAddress, wqe.key, wqe.operand);
            }
            default -> throw new AssertionError(wqe.operation + " has no response of its own");
        };
    }
}
