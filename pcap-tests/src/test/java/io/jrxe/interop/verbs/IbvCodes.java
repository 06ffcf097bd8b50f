package io.jrxe.interop.verbs;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.SendRequest;
import java.util.Set;
import java.util.stream.Stream;

/** The numbers of libibverbs, for {@link KernelAdapter}. */
final class IbvCodes {
    static final int SIGNALED = 2;
    static final int INLINE = 8;
    static final int WITH_IMMEDIATE = 2;

    /** rxe sets the kernel's bit, 4, where libibverbs documents 8. */
    static final int WITH_INVALIDATE = 4 | 8;

    private static final int PKEY_INDEX_AND_PORT = (1 << 4) | (1 << 5);

    private IbvCodes() {}

    static int qpType(QpType type) {
        return switch (type) {
            case RC -> 2;
            case UC -> 3;
            case UD -> 4;
        };
    }

    static int access(Set<Access> rights) {
        return rights.stream().mapToInt(right -> 1 << accessBit(right)).sum();
    }

    private static int accessBit(Access right) {
        return switch (right) {
            case LOCAL_WRITE -> 0;
            case REMOTE_WRITE -> 1;
            case REMOTE_READ -> 2;
            case REMOTE_ATOMIC -> 3;
            case WINDOW_BIND -> 4;
            case ZERO_BASED -> 5;
            case FLUSH_GLOBAL -> 8;
            case FLUSH_PERSISTENT -> 9;
        };
    }

    static int flushPlacement(Set<Access> placement) {
        return access(placement) >> accessBit(Access.FLUSH_GLOBAL);
    }

    static int attributeMask(QpAttributes change) {
        int mask = change.fields().stream()
                .mapToInt(field -> 1 << attributeBit(field))
                .sum();
        return change.state() == QpState.INIT ? mask | PKEY_INDEX_AND_PORT : mask;
    }

    private static int attributeBit(QpAttributes.Field field) {
        return switch (field) {
            case STATE -> 0;
            case NOTIFY_DRAINED -> 2;
            case ACCESS -> 3;
            case Q_KEY -> 6;
            case ADDRESS_VECTOR -> 7;
            case PATH_MTU -> 8;
            case ACK_TIMEOUT -> 9;
            case RETRY_COUNT -> 10;
            case RNR_RETRY_COUNT -> 11;
            case RECEIVE_PSN -> 12;
            case INITIATOR_DEPTH -> 13;
            case MIN_RNR_TIMER -> 15;
            case SEND_PSN -> 16;
            case RESPONDER_RESOURCES -> 17;
            case DESTINATION_QP -> 20;
        };
    }

    static int opcode(SendRequest request) {
        return switch (request.operation()) {
            case WRITE -> request.hasImmediate() ? 1 : 0;
            case SEND -> request.invalidates() ? 9 : request.hasImmediate() ? 3 : 2;
            case READ -> 4;
            case COMPARE_AND_SWAP -> 5;
            case FETCH_AND_ADD -> 6;
            case LOCAL_INVALIDATE -> 7;
            default -> throw new IllegalArgumentException("ibv_post_send cannot post " + request.operation());
        };
    }

    static int sendFlags(SendRequest request) {
        return SIGNALED | (request.fenced() ? 1 : 0) | (request.solicited() ? 4 : 0);
    }

    static CompletionStatus status(long code) {
        return Stream.of(CompletionStatus.values())
                .filter(status -> status.code() == code)
                .findAny()
                .orElseThrow(() -> new AssertionError("The kernel gave completion status " + code));
    }

    static Operation operation(long completionOpcode) {
        return switch ((int) completionOpcode) {
            case 0 -> Operation.SEND;
            case 1 -> Operation.WRITE;
            case 2 -> Operation.READ;
            case 3 -> Operation.COMPARE_AND_SWAP;
            case 4 -> Operation.FETCH_AND_ADD;
            case 5 -> Operation.BIND_WINDOW;
            case 6 -> Operation.LOCAL_INVALIDATE;
            case 8 -> Operation.FLUSH;
            case 9 -> Operation.ATOMIC_WRITE;
            case 128 -> Operation.RECEIVE;
            case 129 -> Operation.RECEIVE_WRITE_IMMEDIATE;
            default -> throw new AssertionError("The kernel gave completion opcode " + completionOpcode);
        };
    }
}
