package io.jrxe.device.cm;

import io.jrxe.host.Network;
import io.jrxe.runtime.DeviceRuntime;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.cm.CmId;
import java.util.LinkedHashSet;
import java.util.Set;

/** What the CM IDs of one device share. */
public final class CmService {
    // Linux's default range of ephemeral ports.
    private static final int FIRST_SOURCE_PORT = 32_768;
    private static final int SOURCE_PORTS = 28_232;

    private final Device device;
    private final DeviceRuntime runtime;
    private final Network network;
    private final CmPortBindings ports;
    private final Set<CmId> listeners = new LinkedHashSet<>();
    private int sourcePortIndex;

    public CmService(Device device, DeviceRuntime runtime, Network network) {
        this.device = device;
        this.runtime = runtime;
        this.network = network;
        this.ports = new CmPortBindings(network);
        this.sourcePortIndex = runtime.engine().services().random().nextInt(SOURCE_PORTS);
    }

    Device device() {
        return device;
    }

    DeviceRuntime runtime() {
        return runtime;
    }

    Network network() {
        return network;
    }

    /** The IDs that listen. Used under the lock. */
    public Set<CmId> listeners() {
        return listeners;
    }

    CmPortBindings ports() {
        return ports;
    }

    /** A port for a client that has not bound one. No packet is addressed to it, so it needs no claim. */
    int nextSourcePort() {
        sourcePortIndex = (sourcePortIndex + 1) % SOURCE_PORTS;
        return FIRST_SOURCE_PORT + sourcePortIndex;
    }

    /** Called without the lock, as the device closes. */
    public void releasePorts() {
        ports.releaseAll();
    }
}
