package io.jrxe.engine;

import io.jrxe.cm.QpControl;
import io.jrxe.observe.Cause;
import io.jrxe.transport.Qp;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Flow;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The QP that a CM ID has created, if any. The application may change or close it at any time. */
public final class ManagedQp implements QpControl {
    private final IntFunction<@Nullable Qp> applicationsQps;
    private @Nullable Qp qp;

    /** {@code applicationsQps} finds a QP by its number, if it belongs to the ID's application. */
    public ManagedQp(IntFunction<@Nullable Qp> applicationsQps) {
        this.applicationsQps = applicationsQps;
    }

    public void set(Qp created) {
        qp = created;
    }

    @Override
    public boolean hasQp() {
        return qp != null;
    }

    public boolean isOpen() {
        return qp != null && !qp.isDestroyed();
    }

    @Override
    public @Nullable Cause moveToRts(QpAttributes toRtr, QpAttributes toRts, Flow flow) {
        Qp target = Objects.requireNonNull(qp);
        if (target.isDestroyed()) {
            return Cause.of("Cannot use %s: it is closed.", target);
        }
        if (target.state() != QpState.INIT) {
            return Cause.of(
                    "Cannot move %s from %s to RTR. Leave it in INIT until the CM has connected it.",
                    target, target.state());
        }
        target.modify(toRtr, flow);
        target.modify(toRts, null);
        target.onHandshake();
        return null;
    }

    @Override
    public void replaceRnrTimer(int qpNumber, int given, int correct) {
        Qp own = applicationsQps.apply(qpNumber);
        if (own != null
                && given != correct
                && own.type() == QpType.RC
                && own.state() == QpState.RTS
                && own.query().minRnrTimer() == given) {
            own.modify(new QpAttributes().state(QpState.RTS).minRnrTimer(correct), null);
        }
    }

    @Override
    public void moveToError() {
        // A QP in RESET has nothing to flush, and no transition to ERR. A closed QP is in RESET too.
        if (qp != null && qp.state() != QpState.RESET && qp.state() != QpState.ERR) {
            qp.modify(new QpAttributes().state(QpState.ERR), null);
        }
    }
}
