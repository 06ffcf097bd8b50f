package io.jrxe.daemon.ucma;

import io.jrxe.cm.CmConnection;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.time.Timer;
import io.jrxe.transport.Qp;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.VerbsException;

/**
 * A CONNECT_RESPONSE that its program has yet to read. librdmacm moves the QP and has the RTU sent only as it reads the
 * event, but the in-process library never waited for that. So if the program leaves it unread, the daemon does both.
 */
final class UnreadResponse {
    /** Long enough that a program which is only slow still posts its receives before its peer may send. */
    private static final long READ_TIMEOUT_NANOS = 500_000_000;

    /** The offset of {@code qp} in {@code struct rdma_cm_id}, which an ID's user handle points to. */
    private static final int QP_POINTER = 24;

    private final UserCmId id;
    private final int qpNumber;
    private final Timer timer;

    UnreadResponse(UserCmId id, int qpNumber) {
        this.id = id;
        this.qpNumber = qpNumber;
        this.timer = id.file.stack.engine().services().timers().newTimer(this::establish);
        timer.armAfter(id.file.isLeftUnread ? 0 : READ_TIMEOUT_NANOS);
    }

    void cancel() {
        timer.dispose();
    }

    private void establish() {
        CmFileContext file = id.file;
        Qp qp = id.programsQp(qpNumber);
        if (qp == null
                || qp.type() != QpType.RC
                || qp.state() != QpState.INIT
                || !(id.exchange instanceof CmConnection connection)) {
            return;
        }
        try {
            // A program that moves its own QP also calls rdma_establish itself.
            if (file.client
                            .memory()
                            .copyIn(id.userHandle + QP_POINTER, Long.BYTES)
                            .getLong(0)
                    == 0) {
                return;
            }
            AddressVector route = id.route();
            qp.modify(
                    connection.qpAttributes(QpState.RTR).addressVector(route),
                    id.addresses.device.flow(route, file.client.owner()));
            qp.modify(connection.qpAttributes(QpState.RTS), null);
            connection.establish();
            id.isEstablished = true;
            file.isLeftUnread = true;
        } catch (Errno | VerbsException | IllegalStateException _) {
            // The program has ended, or its own calls will meet the same failure.
        }
    }
}
