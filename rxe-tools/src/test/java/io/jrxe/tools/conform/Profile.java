package io.jrxe.tools.conform;

import io.jrxe.tools.conform.session.Connection;
import io.jrxe.tools.twin.QpAddress;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.wire.Opcode.Kind;
import java.util.EnumSet;
import java.util.OptionalInt;
import java.util.Set;

/** The set-ups that together run every scenario that a simulation can. */
enum Profile {
    SERVES_ALL(Set.of(Access.REMOTE_WRITE, Access.REMOTE_READ, Access.REMOTE_ATOMIC), Profile.MESSAGE_BYTES, null, 7),
    SERVES_WRITES(Set.of(Access.REMOTE_WRITE), 0, null, 7),
    SERVES_READS(Set.of(Access.REMOTE_READ), 0, null, 7),
    SERVES_ATOMICS(Set.of(Access.REMOTE_ATOMIC), 0, null, 7),
    SERVES_SENDS(Set.of(), Profile.MESSAGE_BYTES, null, 7),
    WRITES(Set.of(), 0, Kind.WRITE, 7),
    SENDS(Set.of(), 0, Kind.SEND, 2),
    READS(Set.of(), 0, Kind.READ, 7),
    ADDS(Set.of(), 0, Kind.FETCH_AND_ADD, 7);

    static final int MTU = 1024;
    static final int MESSAGE_BYTES = 4000;
    static final int MEMORY_BYTES = 8192;
    static final long ADDRESS = 0x7000_0000;
    static final int READ_DEPTH = 4;
    static final int ACK_TIMEOUT = 14;
    static final int RETRY_COUNT = 5;

    @SuppressWarnings("ImmutableEnumChecker")
    final Set<Access> rights;

    final int receiveBytes;
    final Kind sends;
    final int rnrRetryCount;

    Profile(Set<Access> rights, int receiveBytes, Kind sends, int rnrRetryCount) {
        this.rights = rights;
        this.receiveBytes = receiveBytes;
        this.sends = sends;
        this.rnrRetryCount = rnrRetryCount;
    }

    Connection connection(QpAddress own, QpAddress device, int key) {
        if (sends != null) {
            var retries = new Connection.Retries(ACK_TIMEOUT, RETRY_COUNT, rnrRetryCount);
            return new Connection(
                    own,
                    device,
                    Mtu.ofBytes(MTU),
                    null,
                    new Connection.Requester(Set.of(sends), retries, READ_DEPTH, Connection.Prompter.NONE));
        }
        Set<Access> denied = EnumSet.of(Access.REMOTE_WRITE, Access.REMOTE_READ);
        denied.removeAll(rights);
        var responder = new Connection.Responder(
                rights,
                denied,
                rights.isEmpty() ? null : RemoteRegion.of(ADDRESS, MEMORY_BYTES, key),
                true,
                OptionalInt.of(receiveBytes),
                READ_DEPTH);
        return new Connection(own, device, Mtu.ofBytes(MTU), responder, null);
    }
}
