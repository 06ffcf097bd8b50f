package io.jrxe.device.cm;

import io.jrxe.cm.CmEventData;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.DatagramTarget;
import org.jspecify.annotations.Nullable;

record RxeCmEvent(CmEventData data, RxeCmId id, @Nullable RxeCmId listener) implements CmEvent {
    @Override
    public Type type() {
        return data.type();
    }

    @Override
    public ConnectionParams params() {
        return data.params();
    }

    @Override
    public int rejectReason() {
        return data.rejectReason();
    }

    @Override
    public boolean timedOut() {
        return data.timedOut();
    }

    @Override
    public @Nullable DatagramTarget datagramTarget() {
        return data.datagramTarget();
    }

    @Override
    public String explain() {
        return data.cause().explain();
    }

    @Override
    public String toString() {
        return type() + ": " + explain();
    }
}
