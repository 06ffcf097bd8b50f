package io.jrxe.tools.explain.analysis;

import io.jrxe.wire.Opcode;

/** The operation of a request packet. The names appear in the reports. */
public enum RequestType {
    SEND,
    WRITE,
    READ,
    COMPARE_AND_SWAP,
    FETCH_AND_ADD,
    ATOMIC_WRITE,
    FLUSH;

    /** How many messages of one operation there were, and their bytes. Resends do not count. */
    public record Volume(long messages, long bytes) {
        Volume plus(Volume other) {
            return new Volume(messages + other.messages, bytes + other.bytes);
        }

        Volume atLeast(Volume other) {
            return new Volume(Math.max(messages, other.messages), Math.max(bytes, other.bytes));
        }
    }

    static RequestType of(Opcode request) {
        return switch (request.kind()) {
            case SEND -> SEND;
            case WRITE -> WRITE;
            case READ -> READ;
            case COMPARE_AND_SWAP -> COMPARE_AND_SWAP;
            case FETCH_AND_ADD -> FETCH_AND_ADD;
            case ATOMIC_WRITE -> ATOMIC_WRITE;
            case FLUSH -> FLUSH;
            case READ_RESPONSE, ACK, ATOMIC_ACK, CNP -> throw new IllegalArgumentException(request + " is no request");
        };
    }
}
