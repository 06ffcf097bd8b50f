package io.jrxe.device;

import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.CmChannel;

final class CmService {
    CmService(RxeDevice device, Driver driver) {}

    CmChannel createChannel() {
        throw new VerbsException(VerbsException.Reason.UNSUPPORTED, "This device has no connection manager.");
    }

    void disconnectAll() {}

    void releasePorts() {}
}
