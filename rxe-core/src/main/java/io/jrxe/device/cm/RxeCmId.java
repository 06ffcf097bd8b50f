package io.jrxe.device.cm;

import io.jrxe.cm.CmAddressPair;
import io.jrxe.cm.CmConnection;
import io.jrxe.cm.CmEventData;
import io.jrxe.cm.CmExchange;
import io.jrxe.cm.CmIdOptions;
import io.jrxe.cm.CmIdOwner;
import io.jrxe.cm.CmListener;
import io.jrxe.cm.ConnectionManager;
import io.jrxe.cm.QpControl;
import io.jrxe.host.ResolvedDestination;
import io.jrxe.runtime.DeviceRuntime;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.DatagramTarget;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.cm.AddressHeader;
import io.jrxe.wire.cm.ServiceId;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A CM ID. Its state is guarded by the device's lock. A step that needs a socket checks under the lock, gets the socket
 * without it, and checks again as it records the result.
 */
final class RxeCmId implements CmId {
    private static final int DEFAULT_BACKLOG = 1024;
    private static final int MAX_BACKLOG = 4096;

    private final CmService service;
    private final DeviceRuntime runtime;
    private final PortSpace space;
    private final CmIdOptions options;
    private final ConnectionManager manager;
    private final CmIdQp qp;
    private final Owner owner = new Owner();
    private final MulticastJoins groups;
    private RxeCmChannel channel;
    private CmIdState state = CmIdState.NEW;
    private volatile @Nullable InetSocketAddress localAddress;
    private volatile @Nullable InetSocketAddress remoteAddress;
    private CmPortBindings.@Nullable Binding binding;
    private @Nullable CmListener ownListener;
    private @Nullable ResolvedDestination destination;
    private @Nullable CmExchange exchange;
    /** The listener whose request made this ID, until the CONNECT_REQUEST is reported. */
    private @Nullable RxeCmId listener;

    RxeCmId(CmService service, RxeCmChannel channel, PortSpace space, CmIdOptions options) {
        this.service = service;
        this.runtime = service.runtime();
        this.manager = runtime.engine().cm();
        this.channel = channel;
        this.space = space;
        this.options = options;
        this.qp = new CmIdQp(runtime.engine(), space);
        this.groups = new MulticastJoins(service.network());
        channel.addUser();
    }

    @Override
    public Device device() {
        return service.device();
    }

    @Override
    public PortSpace portSpace() {
        return space;
    }

    @Override
    public void bind(InetSocketAddress local) {
        Runnable check = () -> state.require(this, "bind", "Bind a new ID.", CmIdState.NEW);
        runtime.run(check);
        CmPortBindings.Binding bound = service.ports().bind(space, ResolvedDestination.resolved(local));
        try {
            runtime.run(() -> {
                check.run();
                binding = bound;
                localAddress = new InetSocketAddress(
                        local.getAddress(), bound.service().port());
                state = CmIdState.BOUND;
                manager.expectListener(bound.service());
            });
        } catch (RuntimeException e) {
            bound.release();
            throw e;
        }
    }

    @Override
    public void listen(int backlog) {
        if (backlog < 0) {
            throw new IllegalArgumentException("A backlog must not be negative, but is " + backlog + ".");
        }
        Runnable check = () -> state.require(this, "listen on", "Listen once, after bind.", CmIdState.BOUND);
        runtime.run(check);
        InetSocketAddress local = Objects.requireNonNull(localAddress);
        service.network().prepareListener(local.getAddress());
        runtime.run(() -> {
            check.run();
            Gid address = local.getAddress().isAnyLocalAddress() ? null : Gid.of(local.getAddress());
            int room = backlog == 0 ? DEFAULT_BACKLOG : Math.min(backlog, MAX_BACKLOG);
            ownListener = new CmListener(CmListener.Scope.of(address), room, options, this::createIdFor);
            manager.listen(ServiceId.of(space, local.getPort()), ownListener);
            state = CmIdState.LISTENING;
            service.listeners().add(this);
        });
    }

    private CmIdOwner createIdFor(CmExchange request) {
        RxeCmId id = new RxeCmId(service, channel, space, request.options());
        AddressHeader named = request.addresses().ipHeader();
        id.localAddress = new InetSocketAddress(
                named.destination().address(), request.addresses().service().port());
        id.remoteAddress = new InetSocketAddress(named.source().address(), named.sourcePort());
        id.exchange = request;
        id.listener = this;
        id.state = CmIdState.IN_EXCHANGE;
        return id.owner;
    }

    @Override
    public void resolve(InetSocketAddress remote) {
        Runnable check =
                () -> state.require(this, "resolve", "Use a new ID for each peer.", CmIdState.NEW, CmIdState.BOUND);
        runtime.run(check);
        InetSocketAddress bound = localAddress;
        var found =
                ResolvedDestination.find(service.network(), space, bound == null ? null : bound.getAddress(), remote);
        runtime.run(() -> {
            check.run();
            stopListening();
            destination = found;
            localAddress = new InetSocketAddress(
                    found.shownSource(), bound == null ? service.nextSourcePort() : bound.getPort());
            remoteAddress = found.remote();
            state = CmIdState.RESOLVED;
        });
    }

    @Override
    public QueuePair createQp(ProtectionDomain pd, QpSpec spec) {
        if (!pd.device().equals(device())) {
            throw new IllegalArgumentException(
                    "Cannot use " + pd + " on device " + device().name() + ": it belongs to another device.");
        }
        QueuePair created = runtime.call(() -> {
            state.requireOpen(this, "create a QP on");
            return qp.create(runtime.engine(), pd, spec, this::onFirstPacket);
        });
        groups.attach(created);
        return created;
    }

    /** The CM is told once the lock is released, because it may flush the QP that is still handling this packet. */
    private void onFirstPacket() {
        if (exchange instanceof CmConnection connection) {
            runtime.later(() -> runtime.runIfOpen(connection::onFirstPacket));
        }
    }

    @Override
    public QpAttributes qpAttributes(QpState target) {
        if (target != QpState.INIT && target != QpState.RTR && target != QpState.RTS) {
            throw new IllegalArgumentException(
                    "A CM ID has attributes for INIT, RTR and RTS, but not for " + target + ".");
        }
        if (target == QpState.INIT) {
            return ConnectionManager.initialAttributes(space);
        }
        return space == PortSpace.UDP
                ? CmIdQp.datagramAttributes(target)
                : runtime.call(
                        () -> connection("get " + target + " attributes from").qpAttributes(target));
    }

    @Override
    public void connect(ConnectionParams params) {
        Runnable check = () -> state.require(this, "connect", "Connect an ID once, after resolve.", CmIdState.RESOLVED);
        runtime.run(check);
        boolean nobodyListens = Objects.requireNonNull(destination).isRefused();
        runtime.run(() -> {
            check.run();
            exchange = manager.connect(addresses(), options, qp.fillIn(params), owner, nobodyListens);
            state = CmIdState.IN_EXCHANGE;
        });
    }

    private CmAddressPair addresses() {
        return Objects.requireNonNull(destination)
                .addressesFrom(Objects.requireNonNull(localAddress).getPort());
    }

    @Override
    public void accept(ConnectionParams params) {
        runtime.run(() -> exchange("accept on").accept(qp.fillIn(params)));
    }

    @Override
    public void reject(byte[] privateData) {
        runtime.run(() -> exchange("reject on").reject(privateData));
    }

    @Override
    public void establish() {
        runtime.run(() -> connection("establish").establish());
    }

    @Override
    public void disconnect() {
        runtime.run(() -> {
            state.requireOpen(this, "disconnect");
            flushQp();
            if (exchange instanceof CmConnection connection) {
                connection.disconnect();
            }
        });
    }

    @Override
    public DatagramTarget joinMulticast(InetAddress group, boolean sendOnly) {
        if (space != PortSpace.UDP) {
            throw new IllegalStateException("Cannot join a group on " + this + ": that takes PortSpace.UDP.");
        }
        QueuePair attachable = runtime.<@Nullable QueuePair>call(() -> {
            state.require(
                    this,
                    "join a group on",
                    "Bind or resolve it first.",
                    CmIdState.BOUND,
                    CmIdState.RESOLVED,
                    CmIdState.LISTENING,
                    CmIdState.IN_EXCHANGE);
            return qp.ifOpen();
        });
        InetAddress local = Objects.requireNonNull(localAddress).getAddress();
        return groups.join(
                Gid.of(group), local, sendOnly, options.trafficClass().orElse(0), attachable);
    }

    @Override
    public void leaveMulticast(InetAddress group) {
        groups.leave(Gid.of(group), runtime.<@Nullable QueuePair>call(qp::ifOpen));
    }

    @Override
    public void migrate(CmChannel target) {
        if (!(target instanceof RxeCmChannel own) || !own.belongsTo(runtime)) {
            throw new IllegalArgumentException("Cannot migrate " + this + ": the channel belongs to another device.");
        }
        runtime.run(() -> {
            state.requireOpen(this, "migrate");
            own.checkOpen();
            if (own.equals(channel)) {
                return;
            }
            for (RxeCmEvent event : moveTo(own)) {
                own.add(event);
                if (!equals(event.id())) {
                    // A request that the application has not read moves with its listener.
                    event.id().moveTo(own).forEach(own::add);
                }
            }
        });
    }

    /** Returns the events that were waiting in the old channel. */
    private List<RxeCmEvent> moveTo(RxeCmChannel target) {
        List<RxeCmEvent> waiting = channel.takeEventsOf(this);
        target.addUser();
        channel.removeUser();
        channel = target;
        return waiting;
    }

    @Override
    public CmId trafficClass(int value) {
        return set(() -> options.trafficClass(value));
    }

    @Override
    public CmId ackTimeout(int code) {
        return set(() -> options.ackTimeout(code));
    }

    @Override
    public CmId minRnrTimer(int code) {
        return set(() -> options.minRnrTimer(code));
    }

    @Override
    public CmId responseTimeout(Duration timeout, int retries) {
        return set(() -> options.responseTimeout(timeout, retries));
    }

    private CmId set(Runnable change) {
        runtime.run(() -> {
            state.requireOpen(this, "set an option of");
            change.run();
        });
        return this;
    }

    @Override
    public @Nullable InetSocketAddress localAddress() {
        return localAddress;
    }

    @Override
    public @Nullable InetSocketAddress remoteAddress() {
        return remoteAddress;
    }

    @Override
    public @Nullable AddressVector route() {
        return runtime.<@Nullable AddressVector>call(() -> {
            if (exchange != null) {
                return exchange.route();
            }
            return destination == null
                    ? null
                    : addresses()
                            .addressVector(
                                    service.network().gids(),
                                    options.trafficClass().orElse(0));
        });
    }

    @Override
    public void close() {
        if (!runtime.runIfOpen(this::destroy)) {
            return;
        }
        groups.leaveAll(qp.ifOpen());
        if (binding != null) {
            binding.release();
        }
    }

    private void destroy() {
        if (state == CmIdState.CLOSED) {
            return;
        }
        stopListening();
        state = CmIdState.CLOSED;
        if (exchange instanceof CmConnection) {
            flushQp();
        }
        if (exchange != null) {
            exchange.close();
        }
        for (RxeCmEvent event : channel.takeEventsOf(this)) {
            if (!equals(event.id())) {
                event.id().exchange("refuse").rejectAsNoListener();
                event.id().destroy();
            }
        }
        channel.removeUser();
    }

    private void stopListening() {
        service.listeners().remove(this);
        if (binding != null && binding.isAlone()) {
            manager.stopListening(binding.service());
        } else if (binding != null && ownListener != null) {
            manager.removeListener(binding.service(), ownListener);
        }
    }

    /** The application has read this ID's CONNECT_REQUEST (Linux: ucma_get_event). */
    void leaveBacklog() {
        Objects.requireNonNull(exchange).leaveBacklog();
    }

    /** Moves the QP to ERR, once its deferred posts and ACKs have left. */
    private void flushQp() {
        runtime.flush();
        qp.control().moveToError();
    }

    /** The only part of the ID that its exchange can reach. */
    private final class Owner implements CmIdOwner {
        @Override
        public void report(CmEventData event) {
            channel.add(new RxeCmEvent(event, RxeCmId.this, listener));
            listener = null;
        }

        @Override
        public QpControl qp() {
            return qp.control();
        }
    }

    private CmExchange exchange(String verb) {
        state.require(
                this,
                verb,
                "That takes the ID of a CONNECT_REQUEST, or one that has connected.",
                CmIdState.IN_EXCHANGE);
        return Objects.requireNonNull(exchange);
    }

    private CmConnection connection(String verb) {
        if (exchange(verb) instanceof CmConnection connection) {
            return connection;
        }
        throw new IllegalStateException("Cannot %s %s: a UD look-up makes no connection.".formatted(verb, this));
    }

    @Override
    public String toString() {
        InetSocketAddress remote = remoteAddress;
        InetSocketAddress shown = remote != null ? remote : localAddress;
        return shown == null
                ? "the CM ID"
                : "the CM ID %s %s port %d"
                        .formatted(
                                remote != null ? "for" : "on",
                                shown.getAddress().getHostAddress(),
                                shown.getPort());
    }
}
