package io.jrxe.device;

import io.jrxe.observe.Cause;
import io.jrxe.verbs.DeviceEvent;

record RxeDeviceEvent(DeviceEvent.Type type, String device, Cause cause) implements DeviceEvent {
    @Override
    public String explain() {
        return type + " on " + device + ". " + cause.explain();
    }

    @Override
    public String toString() {
        return explain();
    }
}
