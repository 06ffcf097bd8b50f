package io.jrxe.device;

import io.jrxe.cm.CmEventData;
import io.jrxe.cm.CmIdOwner;
import io.jrxe.cm.ConnectionManager;
import io.jrxe.cm.QpControl;
import io.jrxe.engine.ManagedQp;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A CM ID as its conversation sees it: where reports go, and the QP to drive, which the application may close at any
 * time. Guarded by the device's lock.
 */
final class CmOwner implements CmIdOwner {
    private final CmService service;
    private final PortSpace space;
    private final Consumer<CmEventData> reports;
    private final ManagedQp control = new ManagedQp();
    private @Nullable RxeQueuePair qp;

    CmOwner(CmService service, PortSpace space, Consumer<CmEventData> reports) {
        this.reports = reports;
        this.service = service;
        this.space = space;
    }

    RxeQueuePair createQp(ProtectionDomain pd, QpSpec spec) {
        QpType fitting = space == PortSpace.TCP ? QpType.RC : QpType.UD;
        if (spec.type() != fitting) {
            throw new IllegalArgumentException("Cannot create a %s QP on a CM ID of port space %s, which takes %s."
                    .formatted(spec.type(), space, fitting));
        }
        if (openQp() != null) {
            throw new IllegalStateException("The CM ID already has " + qp + ". Use another ID.");
        }
        RxeQueuePair created = (RxeQueuePair)
                VerbsHandle.own(service.device, RxeProtectionDomain.class, pd).createQp(spec);
        created.modify(ConnectionManager.initialAttributes(space));
        if (space == PortSpace.UDP) {
            created.modify(datagramAttributes(QpState.RTR));
            created.modify(datagramAttributes(QpState.RTS));
        }
        qp = created;
        control.set(created.object());
        return created;
    }

    /** A UD QP needs no word from a peer to reach RTR or RTS. */
    static QpAttributes datagramAttributes(QpState target) {
        QpAttributes change = new QpAttributes().state(target);
        return target == QpState.RTS ? change.sendPsn(0) : change;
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

    @Override
    public void report(CmEventData report) {
        reports.accept(report);
    }

    @Override
    public QpControl qp() {
        return control;
    }

    /** For the application's own calls, which first send what it has posted. */
    void flushQp() {
        service.runtime.send();
        control.moveToError();
    }

    @Nullable
    RxeQueuePair openQp() {
        return qp == null || qp.object().isDestroyed() ? null : qp;
    }
}
