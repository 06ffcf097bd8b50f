package io.jrxe.daemon.client;

import io.jrxe.link.faults.FaultTarget;
import io.jrxe.observe.Cause;
import java.util.OptionalInt;

/** Carries out the events of one process's fault plan on the files that it has opened. */
record ClientFaultTarget(Client client, OpenFiles files) implements FaultTarget {
    @Override
    public void onPortChanged(boolean isDown) {
        files.of(client).forEach(OpenFile::onFaultsChanged);
    }

    @Override
    public void failQps(OptionalInt number, Cause cause) {
        client.stack().engine().failQps(client.owner().number(), number, cause);
    }

    @Override
    public void failDevice(Cause cause) {
        files.of(client).forEach(file -> file.onDeviceLost(_ -> true, cause));
    }
}
