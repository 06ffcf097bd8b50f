package io.jrxe.tools.capture;

import io.jrxe.verbs.Gid;
import org.jspecify.annotations.Nullable;

/** An ICMP error that quotes a RoCEv2 packet from {@code source} to {@code destination}. */
public record IcmpError(FrameTime at, Gid reporter, Gid source, Gid destination, Reason reason) {
    /** The meaning of the ICMP type and code. */
    public enum Reason {
        PORT_CLOSED,
        PROHIBITED,
        UNREACHABLE,
        TOO_BIG;

        static @Nullable Reason ofIcmp(int type, int code) {
            if (type != 3) {
                return null;
            }
            return switch (code) {
                case 3 -> PORT_CLOSED;
                case 4 -> TOO_BIG;
                case 9, 10, 13 -> PROHIBITED;
                default -> UNREACHABLE;
            };
        }

        static @Nullable Reason ofIcmpv6(int type, int code) {
            if (type != 1) {
                return type == 2 ? TOO_BIG : null;
            }
            return switch (code) {
                case 4 -> PORT_CLOSED;
                case 1, 5, 6 -> PROHIBITED;
                default -> UNREACHABLE;
            };
        }
    }
}
