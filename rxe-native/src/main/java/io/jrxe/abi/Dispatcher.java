package io.jrxe.abi;

import io.jrxe.abi.c.Call;
import io.jrxe.abi.c.Frame;
import io.jrxe.abi.c.Memory;
import io.jrxe.abi.cm.AddressInfo;
import io.jrxe.abi.cm.Channel;
import io.jrxe.abi.cm.Connections;
import io.jrxe.abi.cm.Endpoints;
import io.jrxe.abi.cm.Event;
import io.jrxe.abi.cm.Id;
import io.jrxe.abi.cm.IdQueues;
import io.jrxe.abi.cm.Manager;
import io.jrxe.abi.verbs.Ah;
import io.jrxe.abi.verbs.CompChannel;
import io.jrxe.abi.verbs.Completions;
import io.jrxe.abi.verbs.Context;
import io.jrxe.abi.verbs.Cq;
import io.jrxe.abi.verbs.Mr;
import io.jrxe.abi.verbs.Mw;
import io.jrxe.abi.verbs.Pd;
import io.jrxe.abi.verbs.ProcessDevice;
import io.jrxe.abi.verbs.Qp;
import io.jrxe.abi.verbs.QpInit;
import io.jrxe.abi.verbs.Queries;
import io.jrxe.abi.verbs.Srq;

/** Takes each call to its handle and verb. The letters are the call's arguments, in the order of the C prototype. */
final class Dispatcher {
    private Dispatcher() {}

    static long dispatch(Call call, long frame) {
        long a = Frame.argument(frame, 0);
        long b = Frame.argument(frame, 1);
        long c = Frame.argument(frame, 2);
        long d = Frame.argument(frame, 3);
        long e = Frame.argument(frame, 4);
        long f = Frame.argument(frame, 5);
        long result = 0;
        switch (call) {
            case IBV_POST_SEND -> Qp.at(a).sends().post(b, c);
            case IBV_POST_RECV -> Qp.at(a).receives().post(b, c);
            case IBV_POST_SRQ_RECV -> Srq.at(a).receives().post(b, c);
            case IBV_POLL_CQ -> result = Cq.at(a).poll((int) b, c);
            case IBV_REQ_NOTIFY_CQ -> Cq.at(a).requestNotification(b != 0);
            case IBV_GET_CQ_EVENT -> CompChannel.at(a).takeEvent(b, c);
            case IBV_ACK_CQ_EVENTS -> Cq.at(a).acknowledgeEvents((int) b);
            case IBV_WR_START -> Qp.at(a).builder().start();
            case IBV_WR_COMPLETE -> Qp.at(a).builder().complete();
            case IBV_WR_ABORT -> Qp.at(a).builder().abort();
            default -> {
                if (call.isIn(Call.Table.IBV_QP_EX)) {
                    Qp.at(a).builder().build(call, b, c, d, e, f);
                } else if (call.isIn(Call.Table.IBV_CQ_EX)) {
                    result = extendedCq(call, Cq.at(a));
                } else if (call.name().startsWith("RDMA")) {
                    result = connectionManager(call, Frame.RESUMED.get(frame) != 0, a, b, c, d, e);
                } else {
                    result = verbs(call, a, b, c, d, e, f);
                }
            }
        }
        return result;
    }

    private static long extendedCq(Call call, Cq cq) {
        return switch (call) {
            case IBV_START_POLL -> cq.startPoll();
            case IBV_NEXT_POLL -> cq.nextPoll();
            case IBV_END_POLL -> {
                cq.endPoll();
                yield 0;
            }
            case IBV_WC_READ_OPCODE -> Completions.opcode(cq.current());
            case IBV_WC_READ_BYTE_LEN -> cq.current().length();
            case IBV_WC_READ_IMM_DATA -> Completions.immediateOrKey(cq.current());
            case IBV_WC_READ_QP_NUM -> cq.current().qpNumber();
            case IBV_WC_READ_SRC_QP -> cq.current().sourceQpNumber();
            case IBV_WC_READ_WC_FLAGS -> Completions.flags(cq.current());
            case IBV_WC_READ_SL -> Completions.serviceLevel(cq.current());
            case IBV_WC_READ_VENDOR_ERR, IBV_WC_READ_SLID, IBV_WC_READ_DLID_PATH_BITS -> 0;
            default -> throw new AssertionError(call);
        };
    }

    private static long verbs(Call call, long a, long b, long c, long d, long e, long f) {
        long result = 0;
        switch (call) {
            case IBV_GET_DEVICE_LIST -> result = ProcessDevice.list(a);
            case IBV_FREE_DEVICE_LIST -> Memory.free(a);
            case IBV_GET_DEVICE_NAME -> result = ProcessDevice.name(a);
            case IBV_GET_DEVICE_GUID ->
                result = Long.reverseBytes(ProcessDevice.at(a).guid());
            case IBV_OPEN_DEVICE -> result = Context.open(ProcessDevice.at(a)).address();
            case IBV_CLOSE_DEVICE -> Context.at(a).close();
            case IBV_GET_ASYNC_EVENT -> Context.at(a).takeEvent(b);
            case IBV_ACK_ASYNC_EVENT -> Context.acknowledgeEvent(a);
            case JRXE_SHUTDOWN -> ProcessDevice.close();

            case IBV_QUERY_DEVICE -> Queries.of(a).device(b);
            case IBV_QUERY_DEVICE_EX -> Queries.of(a).deviceEx(c, d);
            case IBV_QUERY_PORT -> Queries.of(a, b).port(c);
            case IBV_QUERY_GID -> Queries.of(a, b).gid(c, d);
            case IBV_QUERY_GID_TYPE -> Queries.of(a, b).gidType(c, d);
            case _IBV_QUERY_GID_EX -> Queries.of(a, b).gidEntry(c, d, e, f);
            case _IBV_QUERY_GID_TABLE -> result = Queries.of(a).gidTable(b, c, d, e);
            case IBV_QUERY_PKEY -> Queries.of(a, b).pKey(c, d);
            case IBV_GET_PKEY_INDEX -> result = Queries.of(a, b).pKeyIndex(c);

            case IBV_ALLOC_PD -> result = Pd.allocate(Context.at(a)).address();
            case IBV_DEALLOC_PD -> Pd.at(a).destroy();
            case IBV_REG_MR -> result = Mr.register(Pd.at(a), b, c, b, d).address();
            case IBV_REG_MR_IOVA, IBV_REG_MR_IOVA2 ->
                result = Mr.register(Pd.at(a), b, c, d, e).address();
            case IBV_REREG_MR -> Mr.at(a).reregister(b, c, d, e, f);
            case IBV_DEREG_MR -> Mr.at(a).destroy();
            case IBV_ALLOC_MW -> result = Mw.allocate(Pd.at(a), (int) b).address();
            case IBV_BIND_MW -> Qp.at(a).sends().bindWindow(Mw.at(b), c);
            case IBV_DEALLOC_MW -> Mw.at(a).destroy();
            case IBV_CREATE_AH -> result = Ah.create(Pd.at(a), b).address();
            case IBV_INIT_AH_FROM_WC -> Ah.write(Ah.wayBack(Context.at(a), b, c, d), e);
            case IBV_CREATE_AH_FROM_WC ->
                result = Ah.createFromCompletion(Pd.at(a), b, c, d).address();
            case IBV_DESTROY_AH -> Ah.at(a).destroy();

            case IBV_CREATE_COMP_CHANNEL ->
                result = CompChannel.create(Context.at(a)).address();
            case IBV_DESTROY_COMP_CHANNEL -> CompChannel.at(a).destroy();
            case IBV_CREATE_CQ ->
                result = Cq.create(Context.at(a), (int) b, c, d, (int) e).address();
            case IBV_CREATE_CQ_EX -> result = Cq.createEx(Context.at(a), b).address();
            case IBV_RESIZE_CQ -> Cq.at(a).resize((int) b);
            case IBV_DESTROY_CQ -> Cq.at(a).destroy();

            case IBV_CREATE_SRQ -> result = Srq.create(Pd.at(a), b).address();
            case IBV_MODIFY_SRQ -> Srq.at(a).modify(b, c);
            case IBV_QUERY_SRQ -> Srq.at(a).query(b);
            case IBV_DESTROY_SRQ -> Srq.at(a).destroy();
            case IBV_CREATE_QP -> result = Qp.create(QpInit.read(Pd.at(a), b)).address();
            case IBV_CREATE_QP_EX -> result = Qp.create(QpInit.readEx(b)).address();
            case IBV_QP_TO_QP_EX -> result = Qp.at(a).extended();
            case IBV_MODIFY_QP -> Qp.at(a).modify(b, (int) c);
            case IBV_QUERY_QP -> Qp.at(a).query(b, d);
            // The answer is no: only the last byte of a message is sure to arrive last.
            case IBV_QUERY_QP_DATA_IN_ORDER -> Qp.at(a);
            case IBV_DESTROY_QP -> Qp.at(a).destroy();
            case IBV_ATTACH_MCAST -> Qp.at(a).attach(b);
            case IBV_DETACH_MCAST -> Qp.at(a).detach(b);
            default -> throw new AssertionError(call);
        }
        return result;
    }

    private static long connectionManager(Call call, boolean resumed, long a, long b, long c, long d, long e) {
        if (resumed && (call == Call.RDMA_CONNECT || call == Call.RDMA_ACCEPT || call == Call.RDMA_DISCONNECT)) {
            // The message went out before the wait. Every other call that waits can simply be repeated.
            Id.at(a).awaitIfSynchronous();
            return 0;
        }
        long result = 0;
        switch (call) {
            case RDMA_GET_DEVICES -> result = Manager.devices(a);
            case RDMA_FREE_DEVICES -> Memory.free(a);
            case RDMA_CREATE_EVENT_CHANNEL -> result = Channel.create().address();
            case RDMA_DESTROY_EVENT_CHANNEL -> Channel.at(a).destroy();
            case RDMA_GET_CM_EVENT -> Channel.at(a).take(b);
            case RDMA_ACK_CM_EVENT -> Event.at(a).acknowledge();
            case RDMA_CREATE_ID -> Id.create(a, b, c, (int) d);
            case RDMA_DESTROY_ID -> Id.at(a).destroy();
            case RDMA_MIGRATE_ID -> Id.at(a).migrate(b);
            case RDMA_GET_SRC_PORT -> result = Id.at(a).port(true);
            case RDMA_GET_DST_PORT -> result = Id.at(a).port(false);

            case RDMA_SET_OPTION -> Connections.setOption(Id.at(a), (int) b, (int) c, d, e);
            case RDMA_BIND_ADDR -> Connections.bind(Id.at(a), b);
            case RDMA_RESOLVE_ADDR -> Connections.resolveAddress(Id.at(a), b, c);
            case RDMA_RESOLVE_ROUTE -> Connections.resolveRoute(Id.at(a));
            case RDMA_LISTEN -> Connections.listen(Id.at(a), (int) b);
            case RDMA_CONNECT -> Connections.connect(Id.at(a), b);
            case RDMA_ACCEPT -> Connections.accept(Id.at(a), b);
            case RDMA_REJECT, RDMA_REJECT_ECE -> Connections.reject(Id.at(a), b, (int) c);
            case RDMA_ESTABLISH -> Connections.establish(Id.at(a));
            // There is nothing to tell: the device's connection manager sees a first packet itself.
            case RDMA_NOTIFY -> Id.at(a);
            case RDMA_DISCONNECT -> Connections.disconnect(Id.at(a));
            case RDMA_INIT_QP_ATTR -> Connections.qpAttributes(Id.at(a), b, c);
            case RDMA_JOIN_MULTICAST -> Connections.join(Id.at(a), b, false, c);
            case RDMA_JOIN_MULTICAST_EX -> Connections.joinEx(Id.at(a), b, c);
            case RDMA_LEAVE_MULTICAST -> Connections.leave(Id.at(a), b);

            case RDMA_CREATE_QP -> IdQueues.createQp(Id.at(a), b, c);
            case RDMA_CREATE_QP_EX -> IdQueues.createQpEx(Id.at(a), b);
            case RDMA_DESTROY_QP -> IdQueues.destroyQp(Id.at(a));
            case RDMA_CREATE_SRQ -> IdQueues.createSrq(Id.at(a), b, c);
            case RDMA_CREATE_SRQ_EX -> IdQueues.createSrqEx(Id.at(a), b);
            case RDMA_DESTROY_SRQ -> IdQueues.destroySrq(Id.at(a));

            case RDMA_GETADDRINFO -> result = AddressInfo.get(a, b, c, d);
            case RDMA_FREEADDRINFO -> AddressInfo.free(a);
            case RDMA_CREATE_EP -> Endpoints.create(a, b, c, d);
            case RDMA_DESTROY_EP -> Endpoints.destroy(Id.at(a));
            case RDMA_GET_REQUEST -> Endpoints.takeRequest(Id.at(a), b);
            default -> throw new AssertionError(call);
        }
        return result;
    }
}
