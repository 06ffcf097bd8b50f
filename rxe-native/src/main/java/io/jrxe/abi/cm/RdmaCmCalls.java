package io.jrxe.abi.cm;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.CallTrace;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.Ibv;
import io.jrxe.abi.c.Memory;
import io.jrxe.abi.c.Rdma;
import io.jrxe.abi.cm.RdmaCmId.Connection;
import io.jrxe.abi.verbs.IbvQp;
import io.jrxe.abi.verbs.IbvQpAttr;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.DatagramTarget;
import io.jrxe.verbs.cm.PortSpace;
import java.net.Inet4Address;
import java.net.InetSocketAddress;

/** The librdmacm calls on an ID, from {@code rdma_bind_addr} to {@code rdma_disconnect}, with multicast and options. */
public final class RdmaCmCalls {
    private static final int MAX_RETRY_COUNT = 7;
    private static final int DEFAULT_BACKLOG = 1024;

    private RdmaCmCalls() {}

    public static void bind(RdmaCmId id, long local) {
        id.cmId.bind(RdmaCmSockaddr.read(local));
        id.updateStruct();
    }

    public static void listen(RdmaCmId id, int backlog) {
        if (id.cmId.localAddress() == null) {
            id.cmId.bind(new InetSocketAddress(Inet4Address.ofLiteral("0.0.0.0"), 0));
        }
        id.cmId.listen(backlog > 0 ? backlog : DEFAULT_BACKLOG);
        id.updateStruct();
    }

    public static void resolveAddress(RdmaCmId id, long localOrNull, long remote) {
        InetSocketAddress peer = RdmaCmSockaddr.read(remote);
        if (!RdmaCmSockaddr.isAbsent(localOrNull) && id.cmId.localAddress() == null) {
            bind(id, localOrNull);
        }
        RdmaCmEvent outcome;
        try {
            id.cmId.resolve(peer);
            outcome = new RdmaCmEvent(id, C.RDMA_CM_EVENT_ADDR_RESOLVED, 0);
        } catch (VerbsException e) {
            outcome =
                    new RdmaCmEvent(id, C.RDMA_CM_EVENT_ADDR_ERROR, -e.reason().errno());
            if (CallTrace.ENABLED) {
                CallTrace.line("ADDR_ERROR: " + e.getMessage());
            }
        }
        id.report(outcome);
    }

    /** Only queues the event, because resolving the address has also resolved the route. */
    public static void resolveRoute(RdmaCmId id) {
        if (id.cmId.route() == null) {
            throw ErrnoException.invalid("rdma_resolve_addr must succeed first.");
        }
        id.report(new RdmaCmEvent(id, C.RDMA_CM_EVENT_ROUTE_RESOLVED, 0));
    }

    public static void connect(RdmaCmId id, long paramsOrNull) {
        id.cmId.connect(readParams(id, paramsOrNull));
        id.connection = Connection.STARTED;
        id.awaitIfSynchronous();
    }

    public static void accept(RdmaCmId id, long paramsOrNull) {
        id.cmId.accept(readParams(id, paramsOrNull));
        id.updateStruct();
        if (id.cmId.portSpace() == PortSpace.TCP) {
            id.awaitIfSynchronous();
        }
    }

    private static ConnectionParams readParams(RdmaCmId id, long in) {
        ConnectionParams params = new ConnectionParams();
        if (in == 0) {
            return params;
        }
        long data = Rdma.ConnParam.PRIVATE_DATA.get(in);
        if (data != 0) {
            params.privateData(Memory.read(data, Rdma.ConnParam.PRIVATE_DATA_LEN.get(in)));
        }
        if (IbvQp.find(Rdma.CmId.QP.get(id.address)) == null) {
            params.qpNumber(Rdma.ConnParam.QP_NUM.get(in)).usesSrq(Rdma.ConnParam.SRQ.get(in) != 0);
        }
        if (id.cmId.portSpace() == PortSpace.UDP) {
            return params;
        }
        return params.responderResources(depth(id, Rdma.ConnParam.RESPONDER_RESOURCES.get(in)))
                .initiatorDepth(depth(id, Rdma.ConnParam.INITIATOR_DEPTH.get(in)))
                .retryCount(Math.min(Rdma.ConnParam.RETRY_COUNT.get(in), MAX_RETRY_COUNT))
                .rnrRetryCount(Math.min(Rdma.ConnParam.RNR_RETRY_COUNT.get(in), MAX_RETRY_COUNT));
    }

    private static int depth(RdmaCmId id, int requested) {
        int max = id.cmId.device().limits().maxReadDepth();
        if (requested > max && requested != C.RDMA_MAX_RESP_RES) {
            throw ErrnoException.invalid("A READ depth of " + requested + " is above the device's " + max + ".");
        }
        return requested;
    }

    public static void reject(RdmaCmId id, long dataOrNull, int length) {
        id.cmId.reject(Memory.read(dataOrNull, dataOrNull == 0 ? 0 : length));
        id.connection = Connection.ENDED;
    }

    public static void establish(RdmaCmId id) {
        id.cmId.establish();
    }

    public static void disconnect(RdmaCmId id) {
        id.cmId.disconnect();
        id.updateStruct();
        if (id.connection == Connection.NONE) {
            throw ErrnoException.invalid("The ID has never connected.");
        }
        if (id.connection == Connection.STARTED && id.cmId.portSpace() == PortSpace.TCP) {
            id.awaitIfSynchronous();
        }
    }

    /** {@code rdma_init_qp_attr}. */
    public static void qpAttributes(RdmaCmId id, long attributes, long maskOut) {
        Memory.checked(maskOut);
        QpState target = IbvQpAttr.state(Ibv.QpAttr.QP_STATE.get(attributes));
        QpAttributes change = id.cmId.qpAttributes(target);
        IbvQpAttr.write(change, attributes);
        Field.INT.set(
                maskOut, IbvQpAttr.mask(change) | (target == QpState.INIT ? C.IBV_QP_PKEY_INDEX | C.IBV_QP_PORT : 0));
    }

    public static void join(RdmaCmId id, long group, boolean sendOnly, long joinContext) {
        DatagramTarget target = id.cmId.joinMulticast(RdmaCmSockaddr.read(group).getAddress(), sendOnly);
        id.report(RdmaCmEvent.joined(id, target, joinContext));
    }

    public static void joinEx(RdmaCmId id, long attributes, long joinContext) {
        int mask = Rdma.CmJoinMcAttrEx.COMP_MASK.get(attributes);
        int flags = Rdma.CmJoinMcAttrEx.JOIN_FLAGS.get(attributes);
        boolean sendOnly = flags == C.RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER;
        if (mask != (C.RDMA_CM_JOIN_MC_ATTR_ADDRESS | C.RDMA_CM_JOIN_MC_ATTR_JOIN_FLAGS)
                || !(sendOnly || flags == C.RDMA_MC_JOIN_FLAG_FULLMEMBER)) {
            throw ErrnoException.invalid("A join needs an address, and the flag of a full or a send-only member.");
        }
        join(id, Rdma.CmJoinMcAttrEx.ADDR.get(attributes), sendOnly, joinContext);
    }

    public static void leave(RdmaCmId id, long group) {
        id.cmId.leaveMulticast(RdmaCmSockaddr.read(group).getAddress());
    }

    public static void setOption(RdmaCmId id, int level, int option, long value, long bytes) {
        switch (level == C.RDMA_OPTION_ID ? option : -1) {
            case C.RDMA_OPTION_ID_TOS -> id.cmId.trafficClass(option(value, bytes, Byte.BYTES));
            case C.RDMA_OPTION_ID_ACK_TIMEOUT -> id.cmId.ackTimeout(option(value, bytes, Byte.BYTES));
            // Both are no-ops: a port is free as soon as its ID is destroyed, and covers IPv4 and IPv6.
            case C.RDMA_OPTION_ID_REUSEADDR, C.RDMA_OPTION_ID_AFONLY -> option(value, bytes, Integer.BYTES);
            default -> throw ErrnoException.unsupported("option " + option + " of level " + level);
        }
    }

    private static int option(long value, long bytes, int expectedBytes) {
        if (bytes != expectedBytes) {
            throw ErrnoException.invalid("This option's value has " + expectedBytes + " bytes, not " + bytes + ".");
        }
        return new Field.U8(0).get(value);
    }
}
