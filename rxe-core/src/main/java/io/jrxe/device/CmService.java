package io.jrxe.device;

import io.jrxe.cm.ConnectionManager;
import io.jrxe.cm.Host;
import io.jrxe.link.Network;
import io.jrxe.transport.Context;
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
    final Driver driver;
    final ConnectionManager manager;
    private final Set<Network.PortClaim> claims = ConcurrentHashMap.newKeySet();
    private int sourcePortIndex;

    CmService(RxeDevice device, Driver driver) {
        this.device = device;
        this.driver = driver;
        Network network = device.network();
        Context context = driver.engine().context();
        this.manager = new ConnectionManager(
                context, new Host(device.guid(), device.limits().maxReadDepth(), network::gids, network::mtu));
        this.sourcePortIndex = context.random().nextInt(SOURCE_PORTS);
        driver.engine().onManagementPacket(manager::onPacket);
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
        if (!driver.enterIfOpen()) {
            return false;
        }
        try {
            driver.run(action);
            return true;
        } finally {
            driver.exit();
        }
    }

    /** Called under the lock, as the device closes. */
    void disconnectAll() {
        manager.shutDown(driver::flush);
    }

    /** Called without the lock, as the device closes. */
    void releasePorts() {
        claims.forEach(this::release);
    }
}
