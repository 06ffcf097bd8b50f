package io.jrxe.daemon.ucma;

import io.jrxe.cm.CmAddressPair;
import io.jrxe.cm.CmConnection;
import io.jrxe.cm.CmEventData;
import io.jrxe.cm.CmExchange;
import io.jrxe.cm.CmIdOptions;
import io.jrxe.cm.CmIdOwner;
import io.jrxe.cm.CmListener;
import io.jrxe.cm.QpControl;
import io.jrxe.cm.UdTarget;
import io.jrxe.daemon.abi.RdmaCm;
import io.jrxe.daemon.abi.Ucma;
import io.jrxe.daemon.client.Call;
import io.jrxe.daemon.client.Limit;
import io.jrxe.daemon.client.Resource;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.stack.Device;
import io.jrxe.engine.ManagedQp;
import io.jrxe.observe.Cause;
import io.jrxe.transport.Qp;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.DatagramTarget;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.Packet;
import io.jrxe.wire.cm.SidrRep;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A CM ID of a program (Linux: ucma_context). librdmacm moves its QP, so to the engine it never has one. */
final class UserCmId extends EventSubject implements CmIdOwner {
    private static final int MAX_BACKLOG = 4096;
    private static final int DEFAULT_BACKLOG = 1024;

    enum State {
        IDLE,
        ADDRESS_RESOLVED,
        ROUTE_RESOLVED,
        LISTENING,
        IN_EXCHANGE,
        DEVICE_REMOVED,
        DESTROYED
    }

    final PortSpace space;
    final CmAddresses addresses;
    final CmIdOptions options;
    final List<Membership> memberships = new ArrayList<>(0);
    CmFileContext file;
    State state = State.IDLE;
    boolean isEstablished;

    @Nullable
    CmExchange exchange;

    private final ManagedQp noQp = new ManagedQp(this::programsQp);

    /** The listener whose request made this ID, until the request is reported. */
    private @Nullable UserCmId listener;

    /** Whether the peer withdrew its request before it was accepted. As on Linux, that gives no event. */
    private boolean isWithdrawn;

    private boolean isDisconnected;

    private @Nullable UnreadResponse unreadResponse;
    /** The QP that the program has named in its connect or accept, or 0. */
    private int qpNumber;

    UserCmId(CmFileContext file, long userHandle, PortSpace space, CmIdOptions options) {
        super(file.handles.take(), userHandle);
        this.file = file;
        this.space = space;
        this.options = options;

        this.addresses = new CmAddresses(file.client.devices(), space);
    }

    /** The QP with this number, unless there is none or it is another program's. */
    @Nullable
    Qp programsQp(int wanted) {
        Qp qp = file.stack.engine().pools().qps.find(wanted);
        return qp != null && qp.owner() == file.client.owner().number() ? qp : null;
    }

    void require(State needed, String otherwise) {
        if (state != needed) {
            throw Errno.invalid("The CM ID is in the state %s. %s".formatted(state, otherwise));
        }
    }

    CmExchange exchange() {
        require(State.IN_EXCHANGE, "That takes the ID of a CONNECT_REQUEST, or one that has connected.");
        return Objects.requireNonNull(exchange);
    }

    void setOption(int name, int value) {
        switch (name) {
            case RdmaCm.RDMA_OPTION_ID_TOS -> options.trafficClass(value);
            case RdmaCm.RDMA_OPTION_ID_ACK_TIMEOUT -> {
                if (space != PortSpace.TCP) {
                    throw Errno.invalid("RDMA_OPTION_ID_ACK_TIMEOUT is for RC, and so for RDMA_PS_TCP.");
                }
                options.ackTimeout(value);
            }
            case RdmaCm.RDMA_OPTION_ID_REUSEADDR -> {
                if (state == State.LISTENING || (value == 0 && addresses.isBound())) {
                    throw Errno.invalid(
                            "RDMA_OPTION_ID_REUSEADDR cannot be set on a listener, or cleared once the ID is bound.");
                }
                addresses.reusesAddress = value != 0;
            }
            default -> {
                require(State.IDLE, "Set RDMA_OPTION_ID_AFONLY before it listens or is resolved.");
                addresses.familyOnly = value != 0;
            }
        }
    }

    void bind(InetSocketAddress local) {
        require(State.IDLE, "Bind a new ID.");
        if (addresses.isBound()) {
            throw Errno.invalid("The CM ID is bound already. Bind a new one.");
        }
        addresses.bind(local);
    }

    /** As on Linux, an unbound ID gets the IPv4 wildcard and any port. */
    void listen(int backlog) {
        require(State.IDLE, "Listen once, after bind.");
        if (!addresses.isBound()) {
            addresses.bind(new InetSocketAddress(InetAddress.ofLiteral("0.0.0.0"), 0));
        }
        var scope = new ListenerScope(
                file.client.devices(),
                Objects.requireNonNull(addresses.local).getAddress(),
                addresses.isFamilyOnly(),
                () -> file.quota.hasRoom(Limit.CM_IDS));
        addresses.listen(new CmListener(
                scope, backlog <= 0 ? DEFAULT_BACKLOG : Math.min(backlog, MAX_BACKLOG), options, this::createIdFor));
        state = State.LISTENING;
    }

    private CmIdOwner createIdFor(CmExchange request) {
        var id = new UserCmId(file, 0, space, request.options());
        id.addresses.takeFrom(request.addresses());
        id.exchange = request;
        id.listener = this;
        id.state = State.IN_EXCHANGE;
        file.add(id);
        return id;
    }

    /** A destination that cannot be reached is an event, as on Linux. */
    void resolveAddress(@Nullable InetSocketAddress source, InetSocketAddress destination, Call call) {
        require(State.IDLE, "Use a new ID for each peer.");
        file.quota.checkRoom(Limit.UNREAD_EVENTS);
        if (source != null && !addresses.isBound()) {
            addresses.bindAsClient(source);
        }
        try {
            addresses.resolve(destination, file.handles);
            state = State.ADDRESS_RESOLVED;
            file.report(UserCmEvent.plain(
                    this,
                    RdmaCm.Event.ADDR_RESOLVED,
                    0,
                    Cause.of(
                            "ADDR_RESOLVED: %s is reached from GID %s.",
                            destination.getAddress().getHostAddress(), Objects.requireNonNull(addresses.source))));
        } catch (VerbsException | Errno e) {
            if (e instanceof VerbsException verbs) {
                call.explainIfAddressIsTaken(verbs);
            }
            file.report(UserCmEvent.plain(
                    this,
                    RdmaCm.Event.ADDR_ERROR,
                    -Errno.of(e).number(),
                    Cause.of("ADDR_ERROR: %s", String.valueOf(e.getMessage()))));
        }
    }

    void resolveRoute() {
        require(State.ADDRESS_RESOLVED, "Resolve its route once, after its address.");
        state = State.ROUTE_RESOLVED;
        options.fixPath();
        file.report(UserCmEvent.plain(this, RdmaCm.Event.ROUTE_RESOLVED, 0, () -> "ROUTE_RESOLVED"));
    }

    void connect(ConnectionParams params) {
        require(State.ROUTE_RESOLVED, "Connect an ID once, after rdma_resolve_route.");
        qpNumber = params.qpNumber();
        boolean nobodyListens = addresses.isRefused();
        CmAddressPair pair = Objects.requireNonNull(addresses.destination)
                .addressesFrom(Objects.requireNonNull(addresses.local).getPort());
        exchange = file.stack.engine().cm().connect(pair, options, params, this, nobodyListens);
        state = State.IN_EXCHANGE;
    }

    /** As on Linux, a request that cannot be accepted is rejected. */
    void accept(long pointer, ConnectionParams params) {
        CmExchange request = exchange();
        if (isWithdrawn) {
            throw Errno.invalid("The peer has withdrawn its request.");
        }
        try {
            request.accept(params);
        } catch (IllegalArgumentException e) {
            request.reject(new byte[0]);
            throw e;
        }
        userHandle = pointer;
        qpNumber = params.qpNumber();
    }

    /** The program's QP has received a packet, which may have overtaken the RTU. */
    void notifyFirstPacket() {
        if (!(exchange() instanceof CmConnection connection)) {
            throw Errno.invalid("A UD look-up makes no connection.");
        }
        if (connection.isEstablished()) {
            throw new Errno(Errno.EISCONN, "The connection is established already.");
        }
        if (!connection.awaitsRtu()) {
            throw Errno.invalid("Only an ID that has accepted, and is not yet established, can be notified.");
        }
        connection.onFirstPacket();
    }

    /** Where its QP's packets go, by the device's GID table. */
    AddressVector route() {
        CmExchange known = Objects.requireNonNull(exchange);
        return known.route()
                .sourceGidIndex(addresses.device.indexOf(known.addresses().local()));
    }

    @Override
    public void report(CmEventData data) {
        DatagramTarget target = data.datagramTarget();
        AddressVector route = target != null
                ? target.addressVector()
                        .sourceGidIndex(
                                Math.max(0, addresses.device.gids().indexOf(Objects.requireNonNull(addresses.source))))
                : null;
        isEstablished |= data.type() == CmEvent.Type.ESTABLISHED;
        isDisconnected |= data.type() == CmEvent.Type.DISCONNECTED;
        stopWatchingResponse();
        if (data.type() == CmEvent.Type.CONNECT_RESPONSE) {
            unreadResponse = new UnreadResponse(this, qpNumber);
        }
        isWithdrawn = listener == null && userHandle == 0;
        if (!isWithdrawn) {
            boolean flowControl = exchange instanceof CmConnection connection && connection.peerHasFlowControl();
            file.report(UserCmEvent.of(listener == null ? this : listener, number, data, space, route, flowControl));
        }
        listener = null;
    }

    /** Returns the type that the program is shown for its CONNECT_RESPONSE, which it is about to read. */
    RdmaCm.Event takeResponse() {
        stopWatchingResponse();
        return isEstablished ? RdmaCm.Event.ESTABLISHED : RdmaCm.Event.CONNECT_RESPONSE;
    }

    private void stopWatchingResponse() {
        if (unreadResponse != null) {
            unreadResponse.cancel();
            unreadResponse = null;
        }
    }

    @Override
    public QpControl qp() {
        return noQp;
    }

    /** The ID and its memberships. */
    List<EventSubject> subjects() {
        return Stream.concat(Stream.of(this), memberships.stream()).toList();
    }

    Membership join(long pointer, InetAddress address) {
        Gid group = Gid.of(address);
        if (space != PortSpace.UDP || !addresses.isBound() || !group.isMulticast()) {
            throw Errno.invalid(
                    "Only an ID of RDMA_PS_UDP that is bound or resolved can join, and groups are in 224.0.0.0/4 or ff00::/8.");
        }
        file.quota.checkRoom(Limit.GROUPS);
        Device device = addresses.device;
        Gid source = Objects.requireNonNull(device.resolve(
                        space, Objects.requireNonNull(addresses.local).getAddress(), new InetSocketAddress(address, 0))
                .source());
        device.network().checkPair(source, group);
        var target = new UdTarget(
                new AddressVector(group)
                        .sourceGidIndex(device.indexOf(source))
                        .trafficClass(options.trafficClass().orElse(0)),
                Packet.MULTICAST_QP,
                SidrRep.UD_Q_KEY);
        device.joinGroup(group, source);
        var membership = new Membership(file.handles.take(), pointer, group, device, number);
        memberships.add(membership);
        file.add(membership);
        file.report(new UserCmEvent(
                membership,
                membership.number,
                RdmaCm.Event.MULTICAST_JOIN.ordinal(),
                0,
                out -> UserCmEvent.writeDatagram(Ucma.EventResponse.UD.in(out), new byte[0], target),
                Cause.of("MULTICAST_JOIN: %s", group)));
        return membership;
    }

    void leave(Membership membership) {
        memberships.remove(membership);
        file.remove(membership);
        file.handles.release(membership.number);
        membership.device.network().leaveGroup(membership.group);
    }

    void moveTo(CmFileContext target) {
        memberships.forEach(file::remove);
        file.remove(this);
        file = target;
        target.add(this);
        memberships.forEach(target::add);
    }

    /** As on Linux, an ID is on no device until it has an address of one, but a listener is on all. */
    boolean isOn(Predicate<Device> devices) {
        if (addresses.source != null) {
            return state != State.DEVICE_REMOVED && devices.test(addresses.device);
        }
        return state == State.LISTENING
                && file.client.devices().all().stream().anyMatch(each -> devices.test(each.device()));
    }

    Resource asResource() {
        Resource.CmState shown = switch (state) {
            case IDLE, DEVICE_REMOVED, DESTROYED -> Resource.CmState.ADDR_BOUND;
            case ADDRESS_RESOLVED -> Resource.CmState.ADDR_RESOLVED;
            case ROUTE_RESOLVED -> Resource.CmState.ROUTE_RESOLVED;
            case LISTENING -> Resource.CmState.LISTEN;
            case IN_EXCHANGE -> isDisconnected ? Resource.CmState.DISCONNECT : Resource.CmState.CONNECT;
        };
        return new Resource.CmId(
                number,
                file.client,
                space,
                shown,
                addresses.source != null,
                qpNumber,
                addresses.local,
                addresses.remote);
    }

    /** The ID can then only be destroyed. One whose request the program has not accepted gives no event. */
    void onDeviceRemoved(Cause cause) {
        end(State.DEVICE_REMOVED);
        if (userHandle != 0) {
            file.report(UserCmEvent.plain(
                    this,
                    RdmaCm.Event.DEVICE_REMOVAL,
                    0,
                    Cause.of("DEVICE_REMOVAL.").then(cause)));
        }
    }

    /** Rejects an unanswered request, and ends a connection. */
    private void end(State last) {
        state = last;
        stopWatchingResponse();
        addresses.release();
        if (exchange != null) {
            exchange.close();
            exchange = null;
        }
    }

    /** Its events have been withdrawn. */
    void destroy() {
        end(State.DESTROYED);
        List.copyOf(memberships).forEach(this::leave);
        file.remove(this);
        file.handles.release(number);
    }

    @Override
    public String toString() {
        return "CM ID " + number;
    }
}
