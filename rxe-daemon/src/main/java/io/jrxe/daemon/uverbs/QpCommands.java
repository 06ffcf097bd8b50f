package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.AddressVectors;
import io.jrxe.daemon.abi.Field;
import io.jrxe.daemon.abi.Ibv;
import io.jrxe.daemon.abi.RxeAbi;
import io.jrxe.daemon.abi.Uverbs;
import io.jrxe.daemon.abi.Uverbs.CreateQp;
import io.jrxe.daemon.abi.Uverbs.CreateQpResponse;
import io.jrxe.daemon.abi.Uverbs.ExCreateQp;
import io.jrxe.daemon.abi.Uverbs.ExCreateQpResponse;
import io.jrxe.daemon.abi.Uverbs.ModifyQp;
import io.jrxe.daemon.abi.Uverbs.QueryQpResponse;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.memory.Pd;
import io.jrxe.observe.Cause;
import io.jrxe.queue.Cq;
import io.jrxe.transport.context.QpCaps;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Flow;
import java.nio.ByteBuffer;

/** The commands for QPs, and for the address handles and multicast groups of UD. */
final class QpCommands {
    private final UverbsContext context;
    private final SendWqeDecoder decoder;

    QpCommands(UverbsContext context) {
        this.context = context;
        this.decoder = new SendWqeDecoder(context.ahs);
    }

    void create(Request request) {
        ByteBuffer in = request.bodyAsPlain();
        request.requireProviderResponse(RxeAbi.CreateQpResponse.BYTES);
        if (request.command.isExtended()
                && (ExCreateQp.COMP_MASK.get(request.body) | ExCreateQp.CREATE_FLAGS.get(request.body)) != 0) {
            throw new Errno(Errno.EOPNOTSUPP, "A QP takes no creation flags and no indirection table.");
        }
        UserQp qp = context.create(
                request,
                "QP",
                context.qps,
                handle -> new UserQp(handle, CreateQp.USER_HANDLE.get(in), context, decoder, partsOf(in)));
        ByteBuffer out = Field.struct(ExCreateQpResponse.BYTES);
        CreateQpResponse.QP_HANDLE.put(out, qp.handle);
        CreateQpResponse.QPN.put(out, qp.qp.number());
        CreateQpResponse.MAX_SEND_WR.put(out, qp.sendRing.capacity());
        CreateQpResponse.MAX_SEND_SGE.put(out, qp.caps.maxSendEntries());
        CreateQpResponse.MAX_INLINE_DATA.put(out, qp.caps.maxInlineBytes());
        ExCreateQpResponse.RESPONSE_LENGTH.put(out, out.capacity());
        ByteBuffer provider = Field.struct(RxeAbi.CreateQpResponse.BYTES);
        RxeAbi.CreateQpResponse.SQ_MI.in(provider).put(qp.sendRing.mmapInfo());
        if (qp.ownReceives != null) {
            CreateQpResponse.MAX_RECV_WR.put(out, qp.ownReceives.ring.capacity());
            CreateQpResponse.MAX_RECV_SGE.put(out, qp.ownReceives.maxEntries);
            RxeAbi.CreateQpResponse.RQ_MI.in(provider).put(qp.ownReceives.ring.mmapInfo());
        } else {
            // With an SRQ they mean nothing, and rxe leaves them as they were.
            CreateQpResponse.MAX_RECV_WR.put(out, CreateQp.MAX_RECV_WR.get(in));
            CreateQpResponse.MAX_RECV_SGE.put(out, CreateQp.MAX_RECV_SGE.get(in));
        }
        request.respond(out, provider);
    }

    private UserQp.Parts partsOf(ByteBuffer in) {
        QpType type = switch (CreateQp.QP_TYPE.getInt(in)) {
            case Ibv.IBV_QPT_RC -> QpType.RC;
            case Ibv.IBV_QPT_UC -> QpType.UC;
            case Ibv.IBV_QPT_UD -> QpType.UD;
            default -> throw new Errno(Errno.EOPNOTSUPP, "A QP is RC, UC or UD.");
        };
        Pd pd = context.pds.get(CreateQp.PD_HANDLE.getInt(in)).pd;
        Cq sendCq = context.cqs.get(CreateQp.SEND_CQ_HANDLE.getInt(in)).cq;
        Cq receiveCq = context.cqs.get(CreateQp.RECV_CQ_HANDLE.getInt(in)).cq;
        boolean usesSrq = CreateQp.IS_SRQ.get(in) != 0;
        int depth = Errno.checkRange(
                "The send depth of a QP", CreateQp.MAX_SEND_WR.get(in), 0, DeviceQueries.MAX_QUEUE_DEPTH);
        int entries = Errno.checkRange(
                "The number of send entries of a QP", CreateQp.MAX_SEND_SGE.get(in), 0, DeviceQueries.MAX_ENTRIES);
        int inline = Errno.checkRange(
                "The inline size of a QP", CreateQp.MAX_INLINE_DATA.get(in), 0, DeviceQueries.MAX_INLINE_BYTES);
        // As in rxe, SGEs and inline data share their room, and each may use all of it.
        int room = Math.max(entries * RxeAbi.Sge.BYTES, inline);
        var caps = new QpCaps(
                type,
                UserQp.MAX_COPIED_WQES,
                Math.min(room / RxeAbi.Sge.BYTES, DeviceQueries.MAX_ENTRIES),
                room,
                CreateQp.SQ_SIG_ALL.get(in) != 0,
                usesSrq);
        var sendRing = new SharedRing(context.rings, SharedRing.Role.CONSUMER, depth, RxeAbi.SendWqe.BYTES + room);
        try {
            RingReceiveQueue receives =
                    usesSrq ? context.srqs.get(CreateQp.SRQ_HANDLE.getInt(in)).queue : newReceiveQueue(in, pd);
            return new UserQp.Parts(caps, pd, sendCq, receiveCq, sendRing, receives);
        } catch (Errno e) {
            sendRing.free();
            throw e;
        }
    }

    private RingReceiveQueue newReceiveQueue(ByteBuffer in, Pd pd) {
        int depth = Errno.checkRange(
                "The receive depth of a QP", CreateQp.MAX_RECV_WR.get(in), 0, DeviceQueries.MAX_QUEUE_DEPTH);
        int entries = Errno.checkRange(
                "The number of receive entries of a QP", CreateQp.MAX_RECV_SGE.get(in), 0, DeviceQueries.MAX_ENTRIES);
        return new RingReceiveQueue(context.rings, pd, depth, entries, _ -> {});
    }

    void modify(Request request) {
        UserQp qp = context.qps.get(ModifyQp.QP_HANDLE.getInt(request.body));
        QpAttributes change = QpAttributeCodec.read(request.body, qp.qp.type(), qp.qp.state());
        AddressVector vector = change.addressVector();
        if (vector != null && vector.destination().isMulticast()) {
            throw Errno.invalid("Cannot connect %s to %s: only UD can reach a multicast group."
                    .formatted(qp, vector.destination()));
        }
        qp.modify(change, vector == null ? null : flowOf(request, vector));
        request.call.outcome(Cause.of("%s in %s", qp, qp.qp.state()));
    }

    private Flow flowOf(Request request, AddressVector vector) {
        context.device.loopbackAdvice(vector).ifPresent(request.call::explain);
        try {
            return context.device.flow(vector, context.owner);
        } catch (VerbsException e) {
            request.call.explainIfAddressIsTaken(e);
            throw e;
        }
    }

    void query(Request request) {
        UserQp qp = context.qps.get(Uverbs.QueryQp.QP_HANDLE.getInt(request.body));
        ByteBuffer out = QpAttributeCodec.queryResponse(qp.qp.query());
        QueryQpResponse.SQ_DRAINING.put(out, qp.qp.isDraining());
        QueryQpResponse.SQ_SIG_ALL.put(out, qp.caps.signalAll());
        QueryQpResponse.MAX_SEND_WR.put(out, qp.sendRing.capacity());
        QueryQpResponse.MAX_SEND_SGE.put(out, qp.caps.maxSendEntries());
        QueryQpResponse.MAX_INLINE_DATA.put(out, qp.caps.maxInlineBytes());
        if (qp.ownReceives != null) {
            QueryQpResponse.MAX_RECV_WR.put(out, qp.ownReceives.ring.capacity());
            QueryQpResponse.MAX_RECV_SGE.put(out, qp.ownReceives.maxEntries);
        }
        request.respond(out);
    }

    void post(Request request) {
        UserQp qp = context.qps.get(Uverbs.PostSend.QP_HANDLE.getInt(request.body));
        if (Uverbs.PostSend.WR_COUNT.get(request.body) != 0) {
            throw Errno.invalid("Requests go in the send queue's ring, and this command is only its doorbell.");
        }
        qp.onPostCommand();
    }

    void destroy(Request request) {
        UserQp qp = context.qps.get(Uverbs.DestroyQp.QP_HANDLE.getInt(request.body));
        if (qp.isAttached()) {
            throw new VerbsException(
                    VerbsException.Reason.BUSY,
                    "Cannot destroy " + qp + ": it is attached to a multicast group. Detach it first.");
        }
        context.destroy(request, context.qps, qp);
        ByteBuffer out = Field.struct(Uverbs.DestroyQpResponse.BYTES);
        Uverbs.DestroyQpResponse.EVENTS_REPORTED.put(out, qp.asyncEventsRead);
        request.respond(out);
    }

    void attachOrDetach(Request request) {
        UserQp qp = context.qps.get(Uverbs.AttachMcast.QP_HANDLE.getInt(request.body));
        Gid group = Uverbs.AttachMcast.GID.getGid(request.body);
        if (request.command == UverbsCommand.ATTACH_MCAST) {
            qp.attach(group);
        } else {
            qp.detach(group);
        }
    }

    void createAh(Request request) {
        request.requireProviderResponse(RxeAbi.CreateAhResponse.BYTES);
        Pd pd = context.pds.get(Uverbs.CreateAh.PD_HANDLE.getInt(request.body)).pd;
        Flow flow = flowOf(request, AddressVectors.AH_ATTR.read(Uverbs.CreateAh.ATTR.in(request.body)));
        int mtuBytes = context.device.mtu(flow.source()).bytes();
        UserAh ah = context.create(
                request,
                "AH",
                context.ahs,
                handle -> new UserAh(handle, context.stack.engine().createAh(pd, flow, mtuBytes)));
        ByteBuffer out = Field.struct(Uverbs.CreateAhResponse.BYTES);
        Uverbs.CreateAhResponse.AH_HANDLE.put(out, ah.handle);
        ByteBuffer provider = Field.struct(RxeAbi.CreateAhResponse.BYTES);
        RxeAbi.CreateAhResponse.AH_NUM.put(provider, (long) ah.handle + UserAh.FIRST_NUMBER);
        request.respond(out, provider);
    }

    void destroyAh(Request request) {
        context.destroy(request, context.ahs, context.ahs.get(Uverbs.DestroyAh.AH_HANDLE.getInt(request.body)));
    }
}
