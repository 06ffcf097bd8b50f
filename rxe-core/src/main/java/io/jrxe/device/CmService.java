package io.jrxe.device;

import io.jrxe.cm.ConnectionManager;
import io.jrxe.cm.LocalDevice;
import io.jrxe.link.Network;
import io.jrxe.transport.EngineServices;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A device's connection manager, with the ports that its IDs hold. */
final class CmService {
    // Linux's range for ports that nobody chose.
    private static final int FIRST_SOURCE_PORT = 32_768;
    private static final int SOURCE_PORTS = 28_232;

    final RxeDevice device;
    final DeviceRuntime runtime;
    final ConnectionManager manager;
    private final Set<Network.PortClaim> claims = ConcurrentHashMap.newKeySet();
    private int sourcePortIndex;

    CmService(RxeDevice device, DeviceRuntime runtime) {
        this.device = device;
        this.runtime = runtime;
        Network network = device.network();
        EngineServices context = runtime.engine().services();
        this.manager = new ConnectionManager(
                context, new LocalDevice(device.guid(), device.limits().maxReadDepth(), network::gids, network::mtu));
        this.sourcePortIndex = context.random().nextInt(SOURCE_PORTS);
        runtime.engine().onManagementPacket(manager::onPacket);
    }

    CmChannel createChannel() {
        return device.create("CM channel", () -> new RxeCmChannel(this));
    }

    /** Called without the lock. */
    Network.PortClaim claim(PortSpace space, InetSocketAddress local) {
        Network.PortClaim claim = device.network().claimPort(space, local);
        claims.add(claim);
        return claim;
    }

    /** Called without the lock. */
    void release(Network.PortClaim claim) {
        if (claims.remove(claim)) {
            claim.close();
        }
    }

    /** A port for a client that has not bound one. No packet is addressed to it, so it is not worth a claim's socket. */
    int nextSourcePort() {
        sourcePortIndex = (sourcePortIndex + 1) % SOURCE_PORTS;
        return FIRST_SOURCE_PORT + sourcePortIndex;
    }

    /** Runs an action under the lock unless the device has closed, and returns whether it did. */
    boolean runIfOpen(Runnable action) {
        if (!runtime.enterIfOpen()) {
            return false;
        }
        try {
            runtime.run(action);
            return true;
        } finally {
            runtime.exit();
        }
    }

    /** Called under the lock, as the device closes. */
    void disconnectAll() {
        manager.shutDown(runtime::flush);
    }

    /** Called without the lock, as the device closes. */
    void releasePorts() {
        claims.forEach(this::release);
    }
}
