package io.jrxe.daemon.ucma;

import io.jrxe.cm.CmConnection;
import io.jrxe.cm.CmIdOptions;
import io.jrxe.daemon.abi.Field;
import io.jrxe.daemon.abi.Ibv;
import io.jrxe.daemon.abi.RdmaCm;
import io.jrxe.daemon.abi.Sockaddrs;
import io.jrxe.daemon.abi.Ucma;
import io.jrxe.daemon.abi.Ucma.ConnParam;
import io.jrxe.daemon.abi.Ucma.SetOption;
import io.jrxe.daemon.abi.Uverbs;
import io.jrxe.daemon.client.Call;
import io.jrxe.daemon.client.Client;
import io.jrxe.daemon.client.Limit;
import io.jrxe.daemon.client.OpenFile;
import io.jrxe.daemon.client.OpenFiles;
import io.jrxe.daemon.client.Resource;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.stack.Device;
import io.jrxe.daemon.stack.FlowOwner;
import io.jrxe.observe.Cause;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.Packet;
import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** An open {@code /dev/infiniband/rdma_cm}, which librdmacm calls an event channel. */
public final class UcmaFile implements OpenFile {
    private static final int MAX_RETRIES = 7;
    private static final Set<UcmaCommand> OPENING_SOCKETS =
            EnumSet.of(UcmaCommand.BIND_IP, UcmaCommand.RESOLVE_IP, UcmaCommand.LISTEN, UcmaCommand.JOIN_IP_MCAST);

    private final OpenFiles files;
    private final CmFileContext context;

    private UcmaFile(OpenFiles files, CmHandles handles, Call call) {
        this.files = files;
        this.context = new CmFileContext(files, this, handles, call);
    }

    public static void open(OpenFiles files, CmHandles handles, Call call) {
        call.client().beforeCreate("CM channel");
        new UcmaFile(files, handles, call).context.client.retain();
    }

    @Override
    public void write(Call call) {
        var request = new CmRequest(call);
        if (!call.client().equals(context.client)) {
            throw new Errno(
                    Errno.EACCES,
                    "As on Linux, only the process that opened a channel can use it. Open another after a fork.");
        }
        if (OPENING_SOCKETS.contains(request.command)) {
            files.checkRoomForDescriptor();
        }
        context.stack.run(() -> execute(request));
    }

    private void execute(CmRequest request) {
        ByteBuffer in = request.body;
        switch (request.command) {
            case CREATE_ID -> createId(request);
            case DESTROY_ID -> destroyId(request);
            case BIND_IP -> id(Ucma.BindIp.ID, in).bind(Sockaddrs.read(Ucma.BindIp.ADDR.in(in)));
            case RESOLVE_IP ->
                id(Ucma.ResolveIp.ID, in)
                        .resolveAddress(
                                Sockaddrs.readIfAny(Ucma.ResolveIp.SRC_ADDR.in(in)),
                                Sockaddrs.read(Ucma.ResolveIp.DST_ADDR.in(in)),
                                request.call);
            case RESOLVE_ROUTE -> id(Ucma.ResolveRoute.ID, in).resolveRoute();
            // An older librdmacm has no room for the last member, and finds the device by its GUID.
            case QUERY_ROUTE ->
                request.respond(
                        Ucma.Query.RESPONSE,
                        CmQueries.route(id(Ucma.Query.ID, in)),
                        Ucma.QueryRouteResponse.IBDEV_INDEX.offset());
            case INIT_QP_ATTR ->
                request.respond(
                        Ucma.InitQpAttr.RESPONSE,
                        CmQueries.qpAttributes(id(Ucma.InitQpAttr.ID, in), Ucma.InitQpAttr.QP_STATE.getInt(in)),
                        Uverbs.QpAttr.BYTES);
            case LISTEN -> listen(request);
            case CONNECT -> connect(in);
            case ACCEPT -> accept(in);
            case REJECT ->
                id(Ucma.Reject.ID, in)
                        .exchange()
                        .reject(Ucma.Reject.PRIVATE_DATA.getBytes(in, Ucma.Reject.PRIVATE_DATA_LEN.getInt(in)));
            case DISCONNECT -> disconnect(id(Ucma.Disconnect.ID, in));
            case NOTIFY -> notifyOf(in);
            case GET_EVENT -> getEvent(request);
            case SET_OPTION -> setOption(request);
            case JOIN_IP_MCAST -> join(request);
            case LEAVE_MCAST -> leave(request);
            case MIGRATE_ID -> migrate(request);
            case WRITE_CM_EVENT -> writeEvent(in);
        }
    }

    private UserCmId id(Field member, ByteBuffer in) {
        UserCmId id = context.id(member.getInt(in));
        if (id.state == UserCmId.State.DEVICE_REMOVED) {
            throw new Errno(Errno.ENXIO, "The device of " + id + " has been removed. Destroy the ID.");
        }
        return id;
    }

    @Override
    public Client opener() {
        return context.client;
    }

    @Override
    public Stream<Resource> resourcesOn(Predicate<Device> devices) {
        return context.ids.values().stream().filter(id -> id.isOn(devices)).map(UserCmId::asResource);
    }

    /** A listener on every device goes on. */
    @Override
    public void onDeviceLost(Predicate<Device> devices, Cause cause) {
        for (UserCmId id : List.copyOf(context.ids.values())) {
            if (id.addresses.source != null && id.isOn(devices)) {
                id.onDeviceRemoved(cause);
            }
        }
    }

    private void createId(CmRequest request) {
        PortSpace space = switch (Ucma.CreateId.PS.getInt(request.body)) {
            case RdmaCm.RDMA_PS_TCP -> PortSpace.TCP;
            case RdmaCm.RDMA_PS_UDP -> PortSpace.UDP;
            default ->
                throw new Errno(
                        Errno.EOPNOTSUPP,
                        "The port spaces are RDMA_PS_TCP and RDMA_PS_UDP. librdmacm itself tries RDMA_PS_IB once, and does without it.");
        };
        FlowOwner owner = context.client.owner();
        context.client.beforeCreate("CM ID");
        context.quota.checkRoom(Limit.CM_IDS);
        var id = new UserCmId(
                context,
                Ucma.CreateId.UID.get(request.body),
                space,
                new CmIdOptions(owner.number(), /* followsLinux= */ true));
        context.add(id);
        request.call.outcome(id);
        request.respond(Ucma.CreateId.RESPONSE, id.number);
    }

    private void destroyId(CmRequest request) {
        UserCmId id = context.id(Ucma.DestroyId.ID.getInt(request.body));
        for (UserCmEvent event : context.withdraw(id.subjects(), request.call)) {
            UserCmId unseen = context.unseenRequestOf(event);
            if (unseen != null) {
                unseen.exchange().rejectAsNoListener();
                unseen.destroy();
            }
        }
        id.destroy();
        request.respond(Ucma.DestroyId.RESPONSE, id.eventsRead);
    }

    private void listen(CmRequest request) {
        try {
            id(Ucma.Listen.ID, request.body).listen(Ucma.Listen.BACKLOG.getInt(request.body));
        } catch (VerbsException e) {
            request.call.explainIfAddressIsTaken(e);
            throw e;
        }
    }

    private static ConnectionParams paramsOf(ByteBuffer in) {
        if (ConnParam.VALID.get(in) == 0) {
            throw Errno.invalid("The command has no connection parameters.");
        }
        return new ConnectionParams()
                .privateData(ConnParam.PRIVATE_DATA.getBytes(in, ConnParam.PRIVATE_DATA_LEN.getInt(in)))
                .qpNumber(ConnParam.QP_NUM.getInt(in) & Packet.MULTICAST_QP)
                .usesSrq(ConnParam.SRQ.get(in) != 0)
                .responderResources(ConnParam.RESPONDER_RESOURCES.getInt(in))
                .initiatorDepth(ConnParam.INITIATOR_DEPTH.getInt(in))
                .retryCount(Math.min(ConnParam.RETRY_COUNT.getInt(in), MAX_RETRIES))
                .rnrRetryCount(Math.min(ConnParam.RNR_RETRY_COUNT.getInt(in), MAX_RETRIES));
    }

    private void connect(ByteBuffer in) {
        UserCmId id = id(Ucma.Connect.ID, in);
        ByteBuffer params = Ucma.Connect.CONN_PARAM.in(in);
        id.options.flowControl(ConnParam.FLOW_CONTROL.get(params) != 0);
        id.connect(paramsOf(params));
    }

    /** Without parameters, it is how the side that connects has its RTU sent. */
    private void accept(ByteBuffer in) {
        UserCmId id = id(Ucma.Accept.ID, in);
        ByteBuffer params = Ucma.Accept.CONN_PARAM.in(in);
        if (ConnParam.VALID.get(params) == 0 && id.exchange() instanceof CmConnection connection) {
            connection.establish();
        } else {
            id.options.flowControl(ConnParam.FLOW_CONTROL.get(params) != 0);
            id.accept(Ucma.Accept.UID.get(in), paramsOf(params));
        }
    }

    /** As on Linux, it does nothing to a listener. */
    private static void disconnect(UserCmId id) {
        if (id.state != UserCmId.State.LISTENING && id.exchange() instanceof CmConnection connection) {
            connection.disconnect();
        }
    }

    private void notifyOf(ByteBuffer in) {
        if (Ucma.Notify.EVENT.getInt(in) != Ibv.IBV_EVENT_COMM_EST) {
            throw Errno.invalid("Only IBV_EVENT_COMM_EST can be notified.");
        }
        id(Ucma.Notify.ID, in).notifyFirstPacket();
    }

    private void getEvent(CmRequest request) {
        UserCmEvent event = context.oldestEvent();
        ByteBuffer out = event.toResponse();
        if (event.type() == RdmaCm.Event.CONNECT_RESPONSE.ordinal()) {
            Ucma.EventResponse.EVENT.put(
                    out, context.id(event.idNumber()).takeResponse().ordinal());
        }
        request.respond(Ucma.GetEvent.RESPONSE, out, Ucma.EventResponse.RESERVED.offset());
        context.onOldestEventRead(request.call);
        UserCmId requested = context.unseenRequestOf(event);
        if (requested != null) {
            requested.exchange().leaveBacklog();
        }
        request.call.outcome(event.cause());
    }

    private void setOption(CmRequest request) {
        ByteBuffer in = request.body;
        UserCmId id = id(SetOption.ID, in);
        int name = SetOption.OPTNAME.getInt(in);
        if (SetOption.LEVEL.getInt(in) != RdmaCm.RDMA_OPTION_ID
                || name < 0
                || name > RdmaCm.RDMA_OPTION_ID_ACK_TIMEOUT) {
            throw new Errno(
                    Errno.ENOSYS, "The options are TOS, REUSEADDR, AFONLY and ACK_TIMEOUT, of level RDMA_OPTION_ID.");
        }
        int bytes = name == RdmaCm.RDMA_OPTION_ID_TOS || name == RdmaCm.RDMA_OPTION_ID_ACK_TIMEOUT
                ? Byte.BYTES
                : Integer.BYTES;
        Errno.checkRange("The length of this option", SetOption.OPTLEN.get(in), bytes, bytes);
        int value = new Field("optval", 0, bytes)
                .getInt(request.call.client().memory().copyIn(SetOption.OPTVAL.get(in), bytes));
        id.setOption(name, value);
    }

    private void join(CmRequest request) {
        ByteBuffer in = request.body;
        Membership membership = id(Ucma.JoinIpMcast.ID, in)
                .join(
                        Ucma.JoinIpMcast.UID.get(in),
                        Sockaddrs.read(Ucma.JoinIpMcast.ADDR.in(in)).getAddress());
        request.respond(Ucma.JoinIpMcast.RESPONSE, membership.number);
    }

    private void leave(CmRequest request) {
        Membership membership = context.memberships.get(Ucma.DestroyId.ID.getInt(request.body));
        if (membership == null) {
            throw new Errno(Errno.ENOENT, "No ID of this channel has that membership.");
        }
        context.withdraw(List.of(membership), request.call);
        context.id(membership.idNumber).leave(membership);
        request.respond(Ucma.DestroyId.RESPONSE, membership.eventsRead);
    }

    /** The command comes to the new channel, and names the old one by its descriptor. */
    private void migrate(CmRequest request) {
        if (!(files.find(request.call.fileBehind(Ucma.MigrateId.FD.getInt(request.body))) instanceof UcmaFile old)) {
            throw Errno.invalid("The ID's descriptor is not an event channel.");
        }
        UserCmId id = old.id(Ucma.MigrateId.ID, request.body);
        if (!old.context.client.equals(context.client)) {
            throw Errno.invalid("The two channels were opened by different processes.");
        }
        if (!old.equals(this)) {
            context.quota.checkRoom(Limit.CM_IDS);
            List<UserCmEvent> unread = old.context.withdraw(id.subjects(), request.call);
            id.moveTo(context);
            for (UserCmEvent event : unread) {
                // A request that the program has not read moves with its listener.
                UserCmId unseen = old.context.unseenRequestOf(event);
                if (unseen != null) {
                    unseen.moveTo(context);
                }
                context.report(event);
            }
        }
        request.respond(Ucma.MigrateId.RESPONSE, id.eventsRead);
    }

    private void writeEvent(ByteBuffer in) {
        UserCmId id = id(Ucma.Since60.WRITE_EVENT_ID, in);
        int type = Ucma.Since60.WRITE_EVENT_TYPE.getInt(in);
        long argument = Ucma.Since60.WRITE_EVENT_ARG.get(in);
        if (!Ucma.Since60.WRITABLE_EVENTS.contains(type)) {
            throw Errno.invalid("A program can write only RDMA_CM_EVENT_USER.");
        }
        context.quota.checkRoom(Limit.UNREAD_EVENTS);
        context.report(new UserCmEvent(
                id,
                id.number,
                type,
                Ucma.Since60.WRITE_EVENT_STATUS.getInt(in),
                out -> Ucma.EventResponse.CONN.in(out).putLong(argument),
                () -> "USER"));
    }

    /** However its process has ended, every peer is told. */
    @Override
    public void release() {
        context.closeEvents();
        context.stack.run(() -> List.copyOf(context.ids.values()).forEach(UserCmId::destroy));
        context.client.release();
    }
}
