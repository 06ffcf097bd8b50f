package io.jrxe.device.raw;

import io.jrxe.device.RxeDevice;
import io.jrxe.runtime.DeviceRuntime;
import io.jrxe.transport.Qp;
import io.jrxe.verbs.Device;

/** What a QP needs that is connected by hand to a device with its numbers built in. */
public final class ManualQps {
    private ManualQps() {}

    /** Gives a new device's first QP a number from 2 to 0xfffffe, and its first MR a key. */
    public static void fixNumbers(Device device, int qpNumber, int key) {
        DeviceRuntime runtime = ((RxeDevice) device).runtime();
        runtime.run(() -> {
            runtime.engine().pools().qps.fixNext(qpNumber);
            runtime.engine().pools().keys.fixNextKey(key);
        });
    }

    /** How many requests an RC QP has executed, including those that give it no completion. */
    public static long executedRequests(Device device, int qpNumber) {
        DeviceRuntime runtime = ((RxeDevice) device).runtime();
        return runtime.inspect(() -> {
            Qp qp = runtime.engine().pools().qps.find(qpNumber);
            return qp == null ? 0 : qp.executedRequests();
        });
    }
}
