package io.jrxe.device.cm;

import io.jrxe.cm.ConnectionManager;
import io.jrxe.cm.QpControl;
import io.jrxe.engine.Engine;
import io.jrxe.engine.ManagedQp;
import io.jrxe.transport.Qp;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The QP of a CM ID: the application's handle, and the {@link QpControl} for the CM. Guarded by the device's lock. */
final class CmIdQp {
    private final PortSpace space;
    private final ManagedQp control;
    private @Nullable QueuePair qp;

    CmIdQp(Engine engine, PortSpace space) {
        this.control = new ManagedQp(engine.pools().qps::find);
        this.space = space;
    }

    /** A UD QP needs nothing from a peer to reach RTR or RTS. */
    static QpAttributes datagramAttributes(QpState target) {
        QpAttributes change = new QpAttributes().state(target);
        return target == QpState.RTS ? change.sendPsn(0) : change;
    }

    /** Creates the QP in a PD of this engine's device. It takes an RC QP to INIT, and a UD QP to RTS. */
    QueuePair create(Engine engine, ProtectionDomain pd, QpSpec spec, Runnable onFirstPacket) {
        QpType fitting = space == PortSpace.TCP ? QpType.RC : QpType.UD;
        if (spec.type() != fitting) {
            throw new IllegalArgumentException("Cannot create a %s QP on a CM ID of port space %s, which takes %s."
                    .formatted(spec.type(), space, fitting));
        }
        if (control.isOpen()) {
            throw new IllegalStateException("The CM ID already has " + qp + ". Use another ID.");
        }
        QueuePair handle = pd.createQp(spec);
        Qp created = Objects.requireNonNull(engine.pools().qps.find(handle.number()));
        created.modify(ConnectionManager.initialAttributes(space), null);
        if (space == PortSpace.UDP) {
            created.modify(datagramAttributes(QpState.RTR), null);
            created.modify(datagramAttributes(QpState.RTS), null);
        }
        created.onFirstPacket(onFirstPacket);
        control.set(created);
        qp = handle;
        return handle;
    }

    /** A copy of the parameters, naming this QP if there is one. */
    ConnectionParams fillIn(ConnectionParams given) {
        return new ConnectionParams()
                .privateData(given.privateData())
                .responderResources(given.responderResources())
                .initiatorDepth(given.initiatorDepth())
                .retryCount(given.retryCount())
                .rnrRetryCount(given.rnrRetryCount())
                .qpNumber(qp == null ? given.qpNumber() : qp.number())
                .usesSrq(qp == null ? given.usesSrq() : qp.spec().srq() != null);
    }

    QpControl control() {
        return control;
    }

    /** The handle, unless there is none or the application has closed it. */
    @Nullable
    QueuePair ifOpen() {
        return control.isOpen() ? qp : null;
    }
}
