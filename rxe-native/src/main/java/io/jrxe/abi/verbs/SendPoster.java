package io.jrxe.abi.verbs;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.Ibv;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;

/** Posts lists of {@code struct ibv_send_wr}. */
public final class SendPoster {
    private static final int QP_NUMBER_MASK = 0xFF_FFFF;

    private final QueuePair qp;
    private final int maxEntries;
    private final boolean isDatagram;
    private final SendRequest request = new SendRequest();

    SendPoster(QueuePair qp) {
        this.qp = qp;
        maxEntries = qp.spec().maxSendEntries();
        isDatagram = qp.spec().type() == QpType.UD;
    }

    public synchronized void post(long list, long badOut) {
        long wr = list;
        try {
            for (; wr != 0; wr = Ibv.SendWr.NEXT.get(wr)) {
                read(wr);
                postRequest();
            }
        } catch (RuntimeException e) {
            IbvSge.setBadWr(wr, badOut);
            throw e;
        }
    }

    /** {@code ibv_bind_mw}, which chooses the new key itself. */
    public synchronized void bindWindow(IbvMw window, long bind) {
        int key = window.nextKey();
        start(request, Ibv.MwBind.WR_ID.get(bind), Ibv.MwBind.SEND_FLAGS.get(bind));
        window.bind(request, key, Ibv.MwBind.BIND_INFO.in(bind));
        postRequest();
        Ibv.Mw.RKEY.set(window.address, key);
    }

    private void postRequest() {
        if (!qp.postSend(request)) {
            throw queueIsFull();
        }
    }

    static ErrnoException queueIsFull() {
        return new ErrnoException(C.ENOMEM, "The send queue is full.");
    }

    static SendRequest start(SendRequest request, long id, int flags) {
        return request.clear()
                .id(id)
                .signaled((flags & C.IBV_SEND_SIGNALED) != 0)
                .solicited((flags & C.IBV_SEND_SOLICITED) != 0)
                .fenced((flags & C.IBV_SEND_FENCE) != 0);
    }

    static void address(SendRequest request, long ah, int qpNumber, int qKey) {
        request.to(IbvAh.at(ah).handle, qpNumber & QP_NUMBER_MASK, qKey);
    }

    private void read(long wr) {
        int flags = Ibv.SendWr.SEND_FLAGS.get(wr);
        start(request, Ibv.SendWr.WR_ID.get(wr), flags);
        readOperation(wr);
        long list = Ibv.SendWr.SG_LIST.get(wr);
        int count = Ibv.SendWr.NUM_SGE.get(wr);
        switch (request.operation()) {
            case SEND, WRITE -> {
                if ((flags & C.IBV_SEND_INLINE) != 0) {
                    IbvSge.addInline(request, list, count, maxEntries);
                } else {
                    IbvSge.add(request, list, count, maxEntries);
                }
            }
            case READ, COMPARE_AND_SWAP, FETCH_AND_ADD -> IbvSge.add(request, list, count, maxEntries);
            default -> {}
        }
        if (isDatagram) {
            address(request, Ibv.SendWr.AH.get(wr), Ibv.SendWr.REMOTE_QPN.get(wr), Ibv.SendWr.REMOTE_QKEY.get(wr));
        }
    }

    private void readOperation(long wr) {
        int opcode = Ibv.SendWr.OPCODE.get(wr);
        if (isDatagram && opcode != C.IBV_WR_SEND && opcode != C.IBV_WR_SEND_WITH_IMM) {
            throw ErrnoException.invalid("A UD queue pair can only send, but the opcode is " + opcode + ".");
        }
        long remote = Ibv.SendWr.REMOTE_ADDR.get(wr);
        int key = Ibv.SendWr.RKEY.get(wr);
        switch (opcode) {
            case C.IBV_WR_SEND -> request.send();
            case C.IBV_WR_SEND_WITH_IMM -> request.send().immediate(immediate(wr));
            case C.IBV_WR_SEND_WITH_INV -> request.sendAndInvalidate(Ibv.SendWr.INVALIDATE_RKEY.get(wr));
            case C.IBV_WR_RDMA_WRITE -> request.write(remote, key);
            case C.IBV_WR_RDMA_WRITE_WITH_IMM -> request.write(remote, key).immediate(immediate(wr));
            case C.IBV_WR_RDMA_READ -> request.read(remote, key);
            case C.IBV_WR_ATOMIC_CMP_AND_SWP ->
                request.compareAndSwap(
                        remote,
                        Ibv.SendWr.ATOMIC_RKEY.get(wr),
                        Ibv.SendWr.COMPARE_ADD.get(wr),
                        Ibv.SendWr.SWAP.get(wr));
            case C.IBV_WR_ATOMIC_FETCH_AND_ADD ->
                request.fetchAndAdd(remote, Ibv.SendWr.ATOMIC_RKEY.get(wr), Ibv.SendWr.COMPARE_ADD.get(wr));
            case C.IBV_WR_ATOMIC_WRITE -> request.atomicWrite(remote, key, atomicWriteValue(wr));
            case C.IBV_WR_LOCAL_INV -> request.invalidate(Ibv.SendWr.INVALIDATE_RKEY.get(wr));
            case C.IBV_WR_BIND_MW ->
                IbvMw.at(Ibv.SendWr.MW.get(wr))
                        .bind(request, Ibv.SendWr.BIND_RKEY.get(wr), Ibv.SendWr.BIND_INFO.in(wr));
            default -> throw ErrnoException.invalid("The opcode " + opcode + " cannot be posted with ibv_post_send.");
        }
    }

    private static int immediate(long wr) {
        return Integer.reverseBytes(Ibv.SendWr.IMM_DATA.get(wr));
    }

    private static long atomicWriteValue(long wr) {
        long entry = Ibv.SendWr.SG_LIST.get(wr);
        if (Ibv.SendWr.NUM_SGE.get(wr) != 1 || Ibv.Sge.LENGTH.get(entry) != Long.BYTES) {
            throw ErrnoException.invalid("An atomic write takes one buffer of 8 bytes.");
        }
        return Field.LONG.get(Ibv.Sge.ADDR.get(entry));
    }
}
