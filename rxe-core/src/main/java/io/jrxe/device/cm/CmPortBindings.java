package io.jrxe.device.cm;

import io.jrxe.host.Network;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.cm.ServiceId;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The CM ports that the IDs of one device are bound to. IDs share a port if each has a specific address of its own
 * (Linux: cma_check_port). Binding opens sockets, so only {@link Binding#isAlone} is called under the device's lock.
 */
final class CmPortBindings {
    private record SharedPort(ServiceId service, Network.PortClaim claim, List<Binding> bindings) {}

    private final Network network;
    private final Map<ServiceId, SharedPort> ports = new HashMap<>();

    CmPortBindings(Network network) {
        this.network = network;
    }

    /** Port 0 picks a free one. */
    synchronized Binding bind(PortSpace space, InetSocketAddress local) {
        InetAddress address = local.getAddress();
        SharedPort port = ports.get(ServiceId.of(space, local.getPort()));
        if (port != null && port.bindings.stream().noneMatch(other -> other.clashesWith(address))) {
            network.bindAddress(address);
        } else {
            // If there is a clash, this throws and says who has the port.
            Network.PortClaim claim = network.claimPort(space, local);
            port = new SharedPort(ServiceId.of(space, claim.port()), claim, new CopyOnWriteArrayList<>());
            ports.put(port.service, port);
        }
        var binding = new Binding(port, address);
        port.bindings.add(binding);
        return binding;
    }

    synchronized void releaseAll() {
        ports.values().forEach(port -> port.claim.close());
        ports.clear();
    }

    /** One ID's hold on a port. */
    final class Binding {
        private final SharedPort port;
        private final InetAddress address;

        private Binding(SharedPort port, InetAddress address) {
            this.port = port;
            this.address = address;
        }

        ServiceId service() {
            return port.service;
        }

        boolean isAlone() {
            return port.bindings.size() == 1;
        }

        private boolean clashesWith(InetAddress other) {
            return address.isAnyLocalAddress() || other.isAnyLocalAddress() || address.equals(other);
        }

        void release() {
            synchronized (CmPortBindings.this) {
                if (port.bindings.remove(this) && port.bindings.isEmpty()) {
                    ports.remove(port.service);
                    port.claim.close();
                }
            }
        }
    }
}
