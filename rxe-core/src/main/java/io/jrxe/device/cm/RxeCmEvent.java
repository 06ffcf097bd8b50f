package io.jrxe.device.cm;

import io.jrxe.cm.CmEventData;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.DatagramTarget;
import org.jspecify.annotations.Nullable;

record RxeCmEvent(CmEventData report, RxeCmId id, @Nullable RxeCmId listener) implements CmEvent {
    @Override
    public Type type() {
        return report.type();
    }

    @Override
    public ConnectionParams params() {
        return report.params();
    }

    @Override
    public int rejectReason() {
        return report.rejectReason();
    }

    @Override
    public boolean timedOut() {
        return report.timedOut();
    }

    @Override
    public @Nullable DatagramTarget datagramTarget() {
        return report.datagramTarget();
    }

    @Override
    public String explain() {
        return report.cause().explain();
    }

    @Override
    public String toString() {
        return type() + ": " + explain();
    }
}
