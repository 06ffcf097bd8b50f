package io.jrxe.tools.conform.connect;

import io.jrxe.sim.TracePacket;
import io.jrxe.tools.conform.session.Connection;
import io.jrxe.tools.perftest.PerftestHandshake;
import io.jrxe.tools.perftest.QpRecord;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.wire.Opcode.Kind;
import java.util.EnumSet;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/** What a perftest program's QP takes and sends, when it is given {@code size} as its -s. */
public record PerftestProgram(String name, int size) {
    public static final Pattern NAMES = Pattern.compile("ib_(send|write|read|atomic)_(bw|lat)");

    private static final Set<Access> REMOTE_RIGHTS =
            Set.of(Access.REMOTE_WRITE, Access.REMOTE_READ, Access.REMOTE_ATOMIC);

    public static int defaultSize(String name) {
        if (name.startsWith("ib_atomic")) {
            return Long.BYTES;
        }
        return name.endsWith("_bw") ? 65_536 : 2;
    }

    private Kind kind() {
        return switch (name.substring("ib_".length(), name.lastIndexOf('_'))) {
            case "send" -> Kind.SEND;
            case "write" -> Kind.WRITE;
            case "read" -> Kind.READ;
            default -> Kind.FETCH_AND_ADD;
        };
    }

    /** Whether its server never looks at its QPs, and so outlives the failure of one. */
    public boolean hasPassiveServer() {
        return kind() != Kind.SEND && !isPingPong();
    }

    public boolean isPingPong() {
        return name.equals("ib_send_lat") || name.equals("ib_write_lat");
    }

    Connection.Responder server(QpRecord record) {
        Set<Access> rights = switch (kind()) {
            case WRITE -> Set.of(Access.REMOTE_WRITE);
            case READ -> Set.of(Access.REMOTE_READ);
            case SEND -> Set.of();
            default -> Set.of(Access.REMOTE_ATOMIC);
        };
        Set<Access> denied = EnumSet.copyOf(REMOTE_RIGHTS);
        denied.removeAll(rights);
        var memory = RemoteRegion.of(
                record.address(), Math.max(size, PerftestHandshake.MIN_BUFFER_BYTES), record.remoteKey());
        return new Connection.Responder(
                rights,
                denied,
                rights.isEmpty() ? null : memory,
                /* hasExactBounds= */ false,
                OptionalInt.of(kind() == Kind.SEND ? size : 0),
                record.readDepth());
    }

    Connection.Requester client(QpRecord record, Connection.Retries retries, int readDepth) {
        var turns = new AtomicInteger();
        Connection.Prompter prompter = switch (name) {
            case "ib_send_lat" ->
                answered -> answered == null ? null : TracePacket.send().payload(new byte[size]);
            // The server writes first, and the last byte counts the messages.
            case "ib_write_lat" ->
                _ -> {
                    byte[] message = new byte[size];
                    message[size - 1] = (byte) turns.incrementAndGet();
                    return TracePacket.write()
                            .at(RemoteRegion.of(record.address(), size, record.remoteKey()))
                            .payload(message);
                };
            default -> Connection.Prompter.NONE;
        };
        return new Connection.Requester(Set.of(kind()), retries, readDepth, prompter);
    }
}
