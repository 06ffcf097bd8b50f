package io.jrxe.daemon.stack;

import io.jrxe.cm.MadCounters;
import io.jrxe.config.Settings;
import io.jrxe.daemon.abi.Ibv;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.engine.Engine;
import io.jrxe.host.BlockingThreads;
import io.jrxe.host.HostAddresses;
import io.jrxe.host.HostNetwork;
import io.jrxe.host.Network;
import io.jrxe.host.ResolvedDestination;
import io.jrxe.monitor.JmxDevice;
import io.jrxe.monitor.JmxRegistration;
import io.jrxe.observe.Cause;
import io.jrxe.observe.Counters;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.Flow;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** A device of the daemon: a GID table, a GUID and a port, on a stack that other devices may share. */
public abstract sealed class Device permits AddressDevice, InterfaceDevice {
    final GidSlots table = new GidSlots();
    final HostNetwork network;
    final SharedSockets.Share sockets;
    List<Cause> openingWarnings = List.of();
    private final Stack stack;
    private final DeviceSettings settings;
    private final Set<IntConsumer> portListeners = new LinkedHashSet<>();
    private final Counters counters;
    private PortCounters counterOffsets = PortCounters.NONE;
    private @Nullable JmxRegistration jmx;
    private int version;
    private long timesDowned;
    private boolean isClosed;

    /** Opens {@code ownAddress}, or if that is null the loopback address that the seed picks. */
    Device(Stack stack, DeviceSettings settings, @Nullable InetAddress ownAddress, long seed) {
        this.stack = stack;
        this.settings = settings;
        this.counters = new Counters(stack.engine().services().counters());
        this.sockets = stack.addresses().new Share();
        Settings.Builder host = Settings.builder()
                .port(settings.stack().port())
                .mtu(settings.stack().mtu());
        if (ownAddress != null) {
            host.address(ownAddress);
        }
        this.network = new HostNetwork(sockets, host.buildIsolated(), seed, stack::warn);
    }

    public abstract long guid();

    public abstract Mtu activeMtu();

    public abstract boolean isActive();

    /** The interface that the device belongs to. */
    public abstract String interfaceName();

    /** Opens the addresses at which requests to a listener on this address arrive. */
    public abstract void prepareListener(InetAddress local);

    /** The address to send from when the program has named none, or null to leave that to the routing table. */
    abstract @Nullable InetAddress sourceToward(InetAddress peer);

    void onInterfacesChanged() {}

    public final Stack stack() {
        return stack;
    }

    public final DeviceSettings settings() {
        return settings;
    }

    public final List<Cause> openingWarnings() {
        return openingWarnings;
    }

    public final GidSlots gids() {
        return table;
    }

    public final HostNetwork network() {
        return network;
    }

    /** Whether programs take the two for one device, though they differ in their transport settings. */
    public final boolean isSamePortAs(Device other) {
        return guid() == other.guid() && interfaceName().equals(other.interfaceName());
    }

    /** The sums over its QPs, past and present. */
    public final Counters counters() {
        return counters;
    }

    public final PortCounters portCounters() {
        Engine engine = stack.engine();
        return PortCounters.of(
                        counters, engine.services().counters(), engine.cm().counters(), timesDowned)
                .plus(1, counterOffsets);
    }

    /** Changes whenever {@link #portCounters} may have, and costs far less. */
    public final long countersVersion() {
        Engine engine = stack.engine();
        return engine.services().counters().total()
                + engine.cm().counters().total(MadCounters.Group.TX_MSGS)
                + timesDowned;
    }

    /** Has the port's counters go on from these values. */
    final void resumeCounters(PortCounters earlier) {
        counterOffsets = earlier.plus(-1, portCounters());
    }

    public final void countLinkDown() {
        timesDowned++;
    }

    public final boolean isClosed() {
        return isClosed;
    }

    /** Changes whenever something that sysfs shows does, but for the counters. */
    public final int version() {
        return version;
    }

    /** The listener is given the {@code ibv_event_type} of each event of the port. */
    public final void addPortListener(IntConsumer listener) {
        portListeners.add(listener);
    }

    public final void removePortListener(IntConsumer listener) {
        portListeners.remove(listener);
    }

    final void raise(int event) {
        version++;
        portListeners.forEach(listener -> listener.accept(event));
    }

    /** The index of an address that the device has opened, which is added to the table if need be. */
    public final int indexOf(Gid local) {
        if (table.indexOf(local) < 0) {
            if (!table.add(entryFor(local))) {
                throw new Errno(
                        Errno.ENOMEM,
                        "Cannot use %s: the GID table is full at %d entries.".formatted(local, GidSlots.LENGTH));
            }
            raise(Ibv.IBV_EVENT_GID_CHANGE);
        }
        return table.indexOf(local);
    }

    static GidSlots.Entry entryFor(Gid local) {
        NetworkInterface where = HostAddresses.interfaceOf(local.address());
        return new GidSlots.Entry(local, where == null ? "lo" : where.getName());
    }

    /** The flow of an address vector. Its source is opened unless its packets stay within the stack. */
    public final Flow flow(AddressVector vector, FlowOwner owner) {
        int index = vector.sourceGidIndex().orElseThrow();
        GidSlots.Entry entry = table.get(index);
        if (entry == null) {
            throw new Errno(
                    index < GidSlots.LENGTH ? Errno.ENODATA : Errno.EINVAL,
                    "The device has no GID %d. Its GIDs are %s.".formatted(index, table.gids()));
        }
        Gid destination = vector.destination();
        boolean staysWithin =
                settings.stack().skipsSocket() && stack.addresses().holds(destination);
        if (!staysWithin || entry.gid().isIpv4() != destination.isIpv4()) {
            checkPair(entry.gid(), destination);
            network.open(entry.gid().address());
        }
        return new Flow(entry.gid(), destination, vector.trafficClass(), owner.number());
    }

    private void checkPair(Gid source, Gid destination) {
        if (leavesHostFromLoopback(source, destination)) {
            throw new VerbsException(VerbsException.Reason.UNREACHABLE, loopbackSourceAdvice(source, destination));
        }
        network.checkPair(source, destination);
    }

    /** The line for a program whose address vector joins two hosts through a loopback GID, at either end. */
    public final Optional<String> loopbackAdvice(AddressVector vector) {
        GidSlots.Entry source = table.get(vector.sourceGidIndex().orElseThrow());
        Gid destination = vector.destination();
        if (source != null && leavesHostFromLoopback(source.gid(), destination)) {
            return Optional.of(loopbackSourceAdvice(source.gid(), destination));
        }
        if (stack.isForeignLoopback(destination)) {
            return Optional.of(
                    "The peer's GID %s is a loopback address that no device of this host has. Between hosts, start both programs with `jrxe run -i INTERFACE`."
                            .formatted(destination));
        }
        return Optional.empty();
    }

    private boolean leavesHostFromLoopback(Gid source, Gid destination) {
        return LoopbackDevices.isLoopback(source)
                && !destination.isMulticast()
                && !stack.addresses().holds(destination)
                && !HostAddresses.isLocal(destination.address());
    }

    private static String loopbackSourceAdvice(Gid source, Gid destination) {
        return "GID %s cannot reach %s: a loopback address reaches only this host. Use `jrxe run -i INTERFACE`."
                .formatted(source, destination);
    }

    public final Mtu mtu(Gid local) {
        return stack.addresses().mtu(local);
    }

    /** Finds the route of a CM ID, which is bound to {@code local} unless that is null. */
    public final ResolvedDestination resolve(PortSpace space, @Nullable InetAddress local, InetSocketAddress remote) {
        boolean isUnbound = local == null || local.isAnyLocalAddress();
        var found =
                ResolvedDestination.find(network, space, isUnbound ? sourceToward(remote.getAddress()) : local, remote);
        Network.CmRoute route = found.port();
        Gid source =
                route != null && route.isRendezvous() ? sourceWithinHost(Gid.of(found.shownSource())) : found.source();
        indexOf(source);
        return new ResolvedDestination(space, found.remote(), source, found.shownSource(), route);
    }

    /** The entry through which a CM ID with this address talks to this host. Rendezvous addresses take IPv4. */
    public final Gid sourceWithinHost(Gid named) {
        List<Gid> candidates = table.gids().stream()
                .filter(gid -> gid.isIpv4() && network.gids().contains(gid))
                .toList();
        if (candidates.isEmpty()) {
            return network.gids().get(network.indexToward(Gid.of(InetAddress.ofLiteral("127.0.0.1"))));
        }
        return candidates.contains(named) ? named : candidates.getFirst();
    }

    /** Makes the addresses that have been opened since the last call entries of the table. */
    public void showOpenedAddresses() {}

    public final void joinGroup(Gid group, @Nullable Gid local) {
        InetAddress source = local == null ? sourceToward(group.address()) : null;
        network.joinGroup(group, source == null ? local : Gid.of(source));
    }

    /** Shows its stack's counters in JMX, under the first name that is given. Another thread starts JMX, which is slow. */
    public final void registerJmx(String name) {
        if (jmx == null) {
            var registration = new JmxRegistration(
                    new JmxDevice(name, guid(), "linux", network::gids, stack.runtime()),
                    cause -> System.err.println(cause.explain()));
            BlockingThreads.execute(() -> registration.start(/* atOnce= */ true));
            jmx = registration;
        }
    }

    final void close() {
        isClosed = true;
        sockets.close();
        if (jmx != null) {
            BlockingThreads.execute(jmx::close);
        }
    }
}
