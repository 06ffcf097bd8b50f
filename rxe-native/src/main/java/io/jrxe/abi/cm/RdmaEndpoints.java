package io.jrxe.abi.cm;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.Ibv;
import io.jrxe.abi.c.Memory;
import io.jrxe.abi.c.Rdma;
import io.jrxe.abi.verbs.IbvPd;

/** {@code rdma_create_ep} and its related calls, which create synchronous IDs together with their queue pairs. */
public final class RdmaEndpoints {
    private RdmaEndpoints() {}

    public static void create(long idOut, long info, long pdOrNull, long qpInitOrNull) {
        RdmaCmId id = RdmaCmId.create(0, idOut, 0, Rdma.Addrinfo.AI_PORT_SPACE.get(info));
        try {
            if (qpInitOrNull != 0) {
                int type = Rdma.Addrinfo.AI_QP_TYPE.get(info);
                Ibv.QpInitAttr.QP_TYPE.set(qpInitOrNull, type != 0 ? type : Rdma.CmId.QP_TYPE.get(id.address));
            }
            if ((Rdma.Addrinfo.AI_FLAGS.get(info) & C.RAI_PASSIVE) != 0) {
                prepareToListen(id, info, pdOrNull, qpInitOrNull);
            } else {
                prepareToConnect(id, info, pdOrNull, qpInitOrNull);
            }
        } catch (RuntimeException e) {
            Field.LONG.set(idOut, 0);
            destroy(id);
            throw e;
        }
    }

    private static void prepareToListen(RdmaCmId id, long info, long pdOrNull, long qpInitOrNull) {
        RdmaCmCalls.bind(id, Rdma.Addrinfo.AI_SRC_ADDR.get(info));
        if (pdOrNull != 0) {
            Rdma.CmId.PD.set(id.address, IbvPd.at(pdOrNull).address());
        }
        if (qpInitOrNull != 0) {
            id.requestQpTemplate = Memory.read(qpInitOrNull, Ibv.QpInitAttr.BYTES);
        }
    }

    private static void prepareToConnect(RdmaCmId id, long info, long pdOrNull, long qpInitOrNull) {
        RdmaCmCalls.resolveAddress(id, Rdma.Addrinfo.AI_SRC_ADDR.get(info), Rdma.Addrinfo.AI_DST_ADDR.get(info));
        RdmaCmCalls.resolveRoute(id);
        if (qpInitOrNull != 0) {
            RdmaCmQueues.createQp(id, pdOrNull, qpInitOrNull);
        }
    }

    public static void takeRequest(RdmaCmId listener, long idOut) {
        Memory.checked(idOut);
        if (!listener.isSynchronous()) {
            throw ErrnoException.invalid("rdma_get_request needs a listener without an event channel.");
        }
        RdmaCmEvent request = listener.channel.take(false);
        request.id.setCurrentEvent(request);
        if (request.type != C.RDMA_CM_EVENT_CONNECT_REQUEST) {
            throw ErrnoException.invalid("The ID is not listening.");
        }
        byte[] template = listener.requestQpTemplate;
        if (template != null) {
            createQp(request.id, Rdma.CmId.PD.get(listener.address), template);
        }
        Field.LONG.set(idOut, request.id.address);
    }

    private static void createQp(RdmaCmId request, long pdOrNull, byte[] template) {
        long init = Memory.allocate(template.length);
        try {
            Memory.write(init, template);
            RdmaCmQueues.createQp(request, pdOrNull, init);
        } catch (RuntimeException e) {
            request.destroy();
            throw e;
        } finally {
            Memory.free(init);
        }
    }

    public static void destroy(RdmaCmId id) {
        RdmaCmQueues.destroyQp(id);
        RdmaCmQueues.destroySrq(id);
        id.destroy();
    }
}
