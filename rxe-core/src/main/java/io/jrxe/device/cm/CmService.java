package io.jrxe.device.cm;

import io.jrxe.host.Network;
import io.jrxe.runtime.DeviceRuntime;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What the CM IDs of one device share, and the CM ports that they hold. */
public final class CmService {
    // Linux's default range of ephemeral ports.
    private static final int FIRST_SOURCE_PORT = 32_768;
    private static final int SOURCE_PORTS = 28_232;

    private final Device device;
    private final DeviceRuntime runtime;
    private final Network network;
    private final Set<Network.PortClaim> claims = ConcurrentHashMap.newKeySet();
    private final Set<CmId> listeners = new LinkedHashSet<>();
    private int sourcePortIndex;

    public CmService(Device device, DeviceRuntime runtime, Network network) {
        this.device = device;
        this.runtime = runtime;
        this.network = network;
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

    /** Called without the lock. */
    Network.PortClaim claim(PortSpace space, InetSocketAddress local) {
        Network.PortClaim claim = network.claimPort(space, local);
        claims.add(claim);
        return claim;
    }

    /** Called without the lock. */
    void release(Network.PortClaim claim) {
        if (claims.remove(claim)) {
            claim.close();
        }
    }

    /** A port for a client that has not bound one. No packet is addressed to it, so it needs no claim. */
    int nextSourcePort() {
        sourcePortIndex = (sourcePortIndex + 1) % SOURCE_PORTS;
        return FIRST_SOURCE_PORT + sourcePortIndex;
    }

    /** Called without the lock, as the device closes. */
    public void releasePorts() {
        claims.forEach(this::release);
    }
}
