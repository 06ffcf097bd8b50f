package io.jrxe.transport.responder;

import io.jrxe.memory.AccessFlags;
import io.jrxe.memory.KeyedMemory;
import io.jrxe.memory.MemoryFault;
import io.jrxe.memory.QpMemory;
import io.jrxe.memory.StorageSync;
import io.jrxe.observe.Cause;
import io.jrxe.transport.context.QpContext;
import io.jrxe.verbs.Access;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Checks and executes the requests that take a responder resource: READ, the atomics, ATOMIC_WRITE and FLUSH (rxe:
 * check_rkey, atomic_reply, atomic_write_reply, process_flush).
 */
final class RdAtomicExecutor {

    private final QpContext context;
    private final QpMemory memory;

    RdAtomicExecutor(QpContext context, QpMemory memory) {
        this.context = context;
        this.memory = memory;
    }

    /**
     * Executes a request other than a FLUSH, and returns the value that an atomic found. A READ is only checked,
     * because its memory is read as its responses leave.
     */
    long execute(Packet request) throws RequestError {
        int access = checkedAccess(request);
        try {
            if (request.opcode().kind() != Opcode.Kind.READ) {
                return atomic(request, access);
            }
            checkRead(request, access);
            return 0;
        } catch (MemoryFault fault) {
            throw RequestError.access(fault);
        }
    }

    /** Makes earlier stores visible, and returns the sync that must still run if the FLUSH asks for persistence. */
    @Nullable
    StorageSync flush(Packet request) throws RequestError {
        int access = checkedAccess(request);
        if (access == AccessFlags.NONE) {
            throw RequestError.invalid(Cause.of("It asks for neither visibility nor persistence."));
        }
        VarHandle.fullFence();
        boolean persistent = AccessFlags.has(access, Access.FLUSH_PERSISTENT);
        try {
            if (request.flushesRegion()) {
                KeyedMemory target = memory.remoteWhole(request.remoteKey(), access);
                return persistent ? target.syncOf(target.address(), target.length()) : null;
            }
            if (RequestError.checkedLength(request) == 0) {
                return null;
            }
            KeyedMemory target =
                    memory.remote(request.remoteKey(), request.remoteAddress(), request.dmaLength(), access);
            return persistent ? target.syncOf(request.remoteAddress(), request.dmaLength()) : null;
        } catch (MemoryFault fault) {
            throw RequestError.access(fault);
        }
    }

    /** Checks a request against the QP, and returns the access flags that its memory needs. */
    private int checkedAccess(Packet request) throws RequestError {
        Opcode.Kind kind = request.opcode().kind();
        int access = accessFor(request);
        RequestError.checkQpAccess(context, access);
        if (kind != Opcode.Kind.FLUSH && context.attributes().responderResources() == 0) {
            throw RequestError.invalid(Cause.of("This QP has no responder resources. Connect it with at least 1."));
        }
        int payloadBytes = kind == Opcode.Kind.ATOMIC_WRITE ? Long.BYTES : 0;
        if (request.payloadBytes() != payloadBytes || (payloadBytes > 0 && request.dmaLength() != payloadBytes)) {
            throw RequestError.invalid(Cause.of("It must carry %d bytes.", payloadBytes));
        }
        return access;
    }

    private static int accessFor(Packet request) {
        return switch (request.opcode().kind()) {
            case READ -> AccessFlags.of(Access.REMOTE_READ);
            case ATOMIC_WRITE -> AccessFlags.of(Access.REMOTE_WRITE);
            case FLUSH ->
                ((request.flushPlacement() & Packet.FLUSH_GLOBAL) != 0 ? AccessFlags.of(Access.FLUSH_GLOBAL) : 0)
                        | ((request.flushPlacement() & Packet.FLUSH_PERSISTENT) != 0
                                ? AccessFlags.of(Access.FLUSH_PERSISTENT)
                                : 0);
            default -> AccessFlags.of(Access.REMOTE_ATOMIC);
        };
    }

    private void checkRead(Packet request, int access) throws RequestError, MemoryFault {
        if (RequestError.checkedLength(request) > 0) {
            memory.remote(request.remoteKey(), request.remoteAddress(), request.dmaLength(), access);
        }
    }

    private long atomic(Packet request, int access) throws RequestError, MemoryFault {
        long address = request.remoteAddress();
        // A misaligned address is an invalid request, whatever its key is.
        KeyedMemory target =
                address % Long.BYTES == 0 ? memory.remote(request.remoteKey(), address, Long.BYTES, access) : null;
        if (target == null || !target.isAligned(address)) {
            throw RequestError.invalid(
                    Cause.of("Its address 0x%x, or the memory behind it, is not aligned to 8 bytes.", address));
        }
        return switch (request.opcode().kind()) {
            case COMPARE_AND_SWAP -> target.compareAndSwap(address, request.compare(), request.swapOrAdd());
            case FETCH_AND_ADD -> target.fetchAndAdd(address, request.swapOrAdd());
            default -> {
                target.atomicWrite(
                        address, request.memory().get(ValueLayout.JAVA_LONG_UNALIGNED, request.payloadOffset()));
                yield 0;
            }
        };
    }
}
