package io.jrxe.abi;

import io.jrxe.abi.c.Call;
import io.jrxe.abi.c.CallFrame;
import io.jrxe.abi.c.Memory;
import io.jrxe.abi.cm.RdmaAddrinfo;
import io.jrxe.abi.cm.RdmaCmCalls;
import io.jrxe.abi.cm.RdmaCmEvent;
import io.jrxe.abi.cm.RdmaCmGlobals;
import io.jrxe.abi.cm.RdmaCmId;
import io.jrxe.abi.cm.RdmaCmQueues;
import io.jrxe.abi.cm.RdmaEndpoints;
import io.jrxe.abi.cm.RdmaEventChannel;
import io.jrxe.abi.verbs.DeviceQueries;
import io.jrxe.abi.verbs.IbvAh;
import io.jrxe.abi.verbs.IbvCompChannel;
import io.jrxe.abi.verbs.IbvContext;
import io.jrxe.abi.verbs.IbvCq;
import io.jrxe.abi.verbs.IbvMr;
import io.jrxe.abi.verbs.IbvMw;
import io.jrxe.abi.verbs.IbvPd;
import io.jrxe.abi.verbs.IbvQp;
import io.jrxe.abi.verbs.IbvQpInitAttr;
import io.jrxe.abi.verbs.IbvSrq;
import io.jrxe.abi.verbs.IbvWc;
import io.jrxe.abi.verbs.ProcessDevice;

/** Dispatches each C call to its method. {@code a} to {@code f} are the arguments, in the C prototype's order. */
final class Dispatcher {
    private Dispatcher() {}

    static long dispatch(Call call, long frame) {
        long a = CallFrame.argument(frame, 0);
        long b = CallFrame.argument(frame, 1);
        long c = CallFrame.argument(frame, 2);
        long d = CallFrame.argument(frame, 3);
        long e = CallFrame.argument(frame, 4);
        long f = CallFrame.argument(frame, 5);
        long result = 0;
        switch (call) {
            case IBV_POST_SEND -> IbvQp.at(a).sends().post(b, c);
            case IBV_POST_RECV -> IbvQp.at(a).receives().post(b, c);
            case IBV_POST_SRQ_RECV -> IbvSrq.at(a).receives().post(b, c);
            case IBV_POLL_CQ -> result = IbvCq.at(a).poll((int) b, c);
            case IBV_REQ_NOTIFY_CQ -> IbvCq.at(a).requestNotification(b != 0);
            case IBV_GET_CQ_EVENT -> IbvCompChannel.at(a).takeEvent(b, c);
            case IBV_ACK_CQ_EVENTS -> IbvCq.at(a).acknowledgeEvents((int) b);
            case IBV_WR_START -> IbvQp.at(a).builder().start();
            case IBV_WR_COMPLETE -> IbvQp.at(a).builder().complete();
            case IBV_WR_ABORT -> IbvQp.at(a).builder().abort();
            default -> {
                if (call.isIn(Call.Table.IBV_QP_EX)) {
                    IbvQp.at(a).builder().build(call, b, c, d, e, f);
                } else if (call.isIn(Call.Table.IBV_CQ_EX)) {
                    result = extendedCq(call, IbvCq.at(a));
                } else if (call.name().startsWith("RDMA")) {
                    result = connectionManager(call, CallFrame.RESUMED.get(frame) != 0, a, b, c, d, e);
                } else {
                    result = verbs(call, a, b, c, d, e, f);
                }
            }
        }
        return result;
    }

    private static long extendedCq(Call call, IbvCq cq) {
        return switch (call) {
            case IBV_START_POLL -> cq.startPoll();
            case IBV_NEXT_POLL -> cq.nextPoll();
            case IBV_END_POLL -> {
                cq.endPoll();
                yield 0;
            }
            case IBV_WC_READ_OPCODE -> IbvWc.opcode(cq.current());
            case IBV_WC_READ_BYTE_LEN -> cq.current().length();
            case IBV_WC_READ_IMM_DATA -> IbvWc.immediateOrKey(cq.current());
            case IBV_WC_READ_QP_NUM -> cq.current().qpNumber();
            case IBV_WC_READ_SRC_QP -> cq.current().sourceQpNumber();
            case IBV_WC_READ_WC_FLAGS -> IbvWc.flags(cq.current());
            case IBV_WC_READ_SL -> IbvWc.serviceLevel(cq.current());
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
            case IBV_OPEN_DEVICE ->
                result = IbvContext.open(ProcessDevice.at(a)).address();
            case IBV_CLOSE_DEVICE -> IbvContext.at(a).close();
            case IBV_GET_ASYNC_EVENT -> IbvContext.at(a).takeEvent(b);
            case IBV_ACK_ASYNC_EVENT -> IbvContext.acknowledgeEvent(a);
            case JRXE_SHUTDOWN -> ProcessDevice.close();

            case IBV_QUERY_DEVICE -> DeviceQueries.of(a).device(b);
            case IBV_QUERY_DEVICE_EX -> DeviceQueries.of(a).deviceEx(c, d);
            case IBV_QUERY_PORT -> DeviceQueries.of(a, b).port(c);
            case IBV_QUERY_GID -> DeviceQueries.of(a, b).gid(c, d);
            case IBV_QUERY_GID_TYPE -> DeviceQueries.of(a, b).gidType(c, d);
            case _IBV_QUERY_GID_EX -> DeviceQueries.of(a, b).gidEntry(c, d, e, f);
            case _IBV_QUERY_GID_TABLE -> result = DeviceQueries.of(a).gidTable(b, c, d, e);
            case IBV_QUERY_PKEY -> DeviceQueries.of(a, b).pKey(c, d);
            case IBV_GET_PKEY_INDEX -> result = DeviceQueries.of(a, b).pKeyIndex(c);

            case IBV_ALLOC_PD -> result = IbvPd.allocate(IbvContext.at(a)).address();
            case IBV_DEALLOC_PD -> IbvPd.at(a).destroy();
            case IBV_REG_MR -> result = IbvMr.register(IbvPd.at(a), b, c, b, d).address();
            case IBV_REG_MR_IOVA, IBV_REG_MR_IOVA2 ->
                result = IbvMr.register(IbvPd.at(a), b, c, d, e).address();
            case IBV_REREG_MR -> IbvMr.at(a).reregister(b, c, d, e, f);
            case IBV_DEREG_MR -> IbvMr.at(a).destroy();
            case IBV_ALLOC_MW -> result = IbvMw.allocate(IbvPd.at(a), (int) b).address();
            case IBV_BIND_MW -> IbvQp.at(a).sends().bindWindow(IbvMw.at(b), c);
            case IBV_DEALLOC_MW -> IbvMw.at(a).destroy();
            case IBV_CREATE_AH -> result = IbvAh.create(IbvPd.at(a), b).address();
            case IBV_INIT_AH_FROM_WC -> IbvAh.write(IbvAh.replyAddress(IbvContext.at(a), b, c, d), e);
            case IBV_CREATE_AH_FROM_WC ->
                result = IbvAh.createFromCompletion(IbvPd.at(a), b, c, d).address();
            case IBV_DESTROY_AH -> IbvAh.at(a).destroy();

            case IBV_CREATE_COMP_CHANNEL ->
                result = IbvCompChannel.create(IbvContext.at(a)).address();
            case IBV_DESTROY_COMP_CHANNEL -> IbvCompChannel.at(a).destroy();
            case IBV_CREATE_CQ ->
                result = IbvCq.create(IbvContext.at(a), (int) b, c, d, (int) e).address();
            case IBV_CREATE_CQ_EX ->
                result = IbvCq.createEx(IbvContext.at(a), b).address();
            case IBV_RESIZE_CQ -> IbvCq.at(a).resize((int) b);
            case IBV_DESTROY_CQ -> IbvCq.at(a).destroy();

            case IBV_CREATE_SRQ -> result = IbvSrq.create(IbvPd.at(a), b).address();
            case IBV_MODIFY_SRQ -> IbvSrq.at(a).modify(b, c);
            case IBV_QUERY_SRQ -> IbvSrq.at(a).query(b);
            case IBV_DESTROY_SRQ -> IbvSrq.at(a).destroy();
            case IBV_CREATE_QP ->
                result = IbvQp.create(IbvQpInitAttr.read(IbvPd.at(a), b)).address();
            case IBV_CREATE_QP_EX ->
                result = IbvQp.create(IbvQpInitAttr.readEx(b)).address();
            case IBV_QP_TO_QP_EX -> result = IbvQp.at(a).extended();
            case IBV_MODIFY_QP -> IbvQp.at(a).modify(b, (int) c);
            case IBV_QUERY_QP -> IbvQp.at(a).query(b, d);
            // Returns 0, "not in order": only a message's last byte is guaranteed to be written last.
            case IBV_QUERY_QP_DATA_IN_ORDER -> IbvQp.at(a);
            case IBV_DESTROY_QP -> IbvQp.at(a).destroy();
            case IBV_ATTACH_MCAST -> IbvQp.at(a).attach(b);
            case IBV_DETACH_MCAST -> IbvQp.at(a).detach(b);
            default -> throw new AssertionError(call);
        }
        return result;
    }

    private static long connectionManager(Call call, boolean resumed, long a, long b, long c, long d, long e) {
        if (resumed && (call == Call.RDMA_CONNECT || call == Call.RDMA_ACCEPT || call == Call.RDMA_DISCONNECT)) {
            // The CM message was sent before the wait, and must not be sent again. Other blocking calls are simply
            // repeated.
            RdmaCmId.at(a).awaitIfSynchronous();
            return 0;
        }
        long result = 0;
        switch (call) {
            case RDMA_GET_DEVICES -> result = RdmaCmGlobals.devices(a);
            case RDMA_FREE_DEVICES -> Memory.free(a);
            case RDMA_CREATE_EVENT_CHANNEL -> result = RdmaEventChannel.create().address();
            case RDMA_DESTROY_EVENT_CHANNEL -> RdmaEventChannel.at(a).destroy();
            case RDMA_GET_CM_EVENT -> RdmaEventChannel.at(a).take(b);
            case RDMA_ACK_CM_EVENT -> RdmaCmEvent.at(a).acknowledge();
            case RDMA_CREATE_ID -> RdmaCmId.create(a, b, c, (int) d);
            case RDMA_DESTROY_ID -> RdmaCmId.at(a).destroy();
            case RDMA_MIGRATE_ID -> RdmaCmId.at(a).migrate(b);
            case RDMA_GET_SRC_PORT -> result = RdmaCmId.at(a).port(true);
            case RDMA_GET_DST_PORT -> result = RdmaCmId.at(a).port(false);

            case RDMA_SET_OPTION -> RdmaCmCalls.setOption(RdmaCmId.at(a), (int) b, (int) c, d, e);
            case RDMA_BIND_ADDR -> RdmaCmCalls.bind(RdmaCmId.at(a), b);
            case RDMA_RESOLVE_ADDR -> RdmaCmCalls.resolveAddress(RdmaCmId.at(a), b, c);
            case RDMA_RESOLVE_ROUTE -> RdmaCmCalls.resolveRoute(RdmaCmId.at(a));
            case RDMA_LISTEN -> RdmaCmCalls.listen(RdmaCmId.at(a), (int) b);
            case RDMA_CONNECT -> RdmaCmCalls.connect(RdmaCmId.at(a), b);
            case RDMA_ACCEPT -> RdmaCmCalls.accept(RdmaCmId.at(a), b);
            case RDMA_REJECT, RDMA_REJECT_ECE -> RdmaCmCalls.reject(RdmaCmId.at(a), b, (int) c);
            case RDMA_ESTABLISH -> RdmaCmCalls.establish(RdmaCmId.at(a));
            // There is nothing to tell: the device's connection manager sees a first packet itself.
            case RDMA_NOTIFY -> RdmaCmId.at(a);
            case RDMA_DISCONNECT -> RdmaCmCalls.disconnect(RdmaCmId.at(a));
            case RDMA_INIT_QP_ATTR -> RdmaCmCalls.qpAttributes(RdmaCmId.at(a), b, c);
            case RDMA_JOIN_MULTICAST -> RdmaCmCalls.join(RdmaCmId.at(a), b, false, c);
            case RDMA_JOIN_MULTICAST_EX -> RdmaCmCalls.joinEx(RdmaCmId.at(a), b, c);
            case RDMA_LEAVE_MULTICAST -> RdmaCmCalls.leave(RdmaCmId.at(a), b);

            case RDMA_CREATE_QP -> RdmaCmQueues.createQp(RdmaCmId.at(a), b, c);
            case RDMA_CREATE_QP_EX -> RdmaCmQueues.createQpEx(RdmaCmId.at(a), b);
            case RDMA_DESTROY_QP -> RdmaCmQueues.destroyQp(RdmaCmId.at(a));
            case RDMA_CREATE_SRQ -> RdmaCmQueues.createSrq(RdmaCmId.at(a), b, c);
            case RDMA_CREATE_SRQ_EX -> RdmaCmQueues.createSrqEx(RdmaCmId.at(a), b);
            case RDMA_DESTROY_SRQ -> RdmaCmQueues.destroySrq(RdmaCmId.at(a));

            case RDMA_GETADDRINFO -> result = RdmaAddrinfo.get(a, b, c, d);
            case RDMA_FREEADDRINFO -> RdmaAddrinfo.free(a);
            case RDMA_CREATE_EP -> RdmaEndpoints.create(a, b, c, d);
            case RDMA_DESTROY_EP -> RdmaEndpoints.destroy(RdmaCmId.at(a));
            case RDMA_GET_REQUEST -> RdmaEndpoints.takeRequest(RdmaCmId.at(a), b);
            default -> throw new AssertionError(call);
        }
        return result;
    }
}
