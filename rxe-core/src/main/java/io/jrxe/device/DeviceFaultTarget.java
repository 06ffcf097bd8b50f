package io.jrxe.device;

import io.jrxe.link.faults.FaultTarget;
import io.jrxe.observe.Cause;
import io.jrxe.verbs.DeviceEvent;
import io.jrxe.wire.Flow;
import java.util.OptionalInt;

/** Carries out the events of a fault plan on a device that one program has to itself. */
record DeviceFaultTarget(DeviceContext context) implements FaultTarget {
    @Override
    public void onPortChanged(boolean isDown) {
        context.raise(
                isDown ? DeviceEvent.Type.PORT_ERR : DeviceEvent.Type.PORT_ACTIVE, () -> "The fault plan says so.");
    }

    @Override
    public void failQps(OptionalInt number, Cause cause) {
        context.runtime.engine().failQps(Flow.NO_OWNER, number, cause);
    }

    @Override
    public void failDevice(Cause cause) {
        context.runtime.failCreation(cause);
        context.raise(DeviceEvent.Type.DEVICE_FATAL, cause);
        context.pools().qps.live().forEach(qp -> qp.fail(cause));
    }
}
