package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.Field;
import io.jrxe.daemon.abi.Ibv;
import io.jrxe.daemon.abi.RxeAbi;
import io.jrxe.daemon.abi.Uverbs;
import io.jrxe.daemon.abi.Uverbs.CreateSrq;
import io.jrxe.daemon.abi.Uverbs.CreateSrqResponse;
import io.jrxe.daemon.abi.Uverbs.ModifySrq;
import io.jrxe.daemon.abi.Uverbs.QuerySrqResponse;
import io.jrxe.daemon.linux.Errno;
import java.nio.ByteBuffer;

/** The commands for SRQs. */
final class SrqCommands {
    private final UverbsContext context;

    SrqCommands(UverbsContext context) {
        this.context = context;
    }

    void create(Request request) {
        ByteBuffer in = request.body;
        request.requireProviderResponse(RxeAbi.CreateSrqResponse.BYTES);
        UserPd pd = context.pds.get(CreateSrq.PD_HANDLE.getInt(in));
        int depth = checkDepth(CreateSrq.MAX_WR.get(in));
        int entries = Math.max(
                1,
                Errno.checkRange(
                        "The number of entries of an SRQ", CreateSrq.MAX_SGE.get(in), 0, DeviceQueries.MAX_ENTRIES));
        UserSrq srq = context.create(
                request,
                "SRQ",
                context.srqs,
                handle -> new UserSrq(handle, CreateSrq.USER_HANDLE.get(in), context, pd.pd, depth, entries));
        ByteBuffer out = Field.struct(CreateSrqResponse.BYTES);
        CreateSrqResponse.SRQ_HANDLE.put(out, srq.handle);
        CreateSrqResponse.MAX_WR.put(out, srq.queue.ring.capacity());
        CreateSrqResponse.MAX_SGE.put(out, entries);
        ByteBuffer provider = Field.struct(RxeAbi.CreateSrqResponse.BYTES);
        RxeAbi.CreateSrqResponse.MI.in(provider).put(srq.queue.ring.mmapInfo());
        RxeAbi.CreateSrqResponse.SRQ_NUM.put(provider, srq.queue.number());
        request.respond(out, provider);
    }

    private static int checkDepth(long depth) {
        return Errno.checkRange("The depth of an SRQ", depth, 1, DeviceQueries.MAX_QUEUE_DEPTH);
    }

    void modify(Request request) {
        ByteBuffer in = request.body;
        RingReceiveQueue queue = context.srqs.get(ModifySrq.SRQ_HANDLE.getInt(in)).queue;
        int mask = ModifySrq.ATTR_MASK.getInt(in);
        int limit = (mask & Ibv.IBV_SRQ_LIMIT) == 0
                ? queue.limit()
                : Errno.checkRange("The limit of " + queue, ModifySrq.SRQ_LIMIT.get(in), 0, queue.ring.capacity());
        if ((mask & Ibv.IBV_SRQ_MAX_WR) != 0) {
            int depth = checkDepth(ModifySrq.MAX_WR.get(in));
            if (depth < queue.limit()) {
                throw Errno.invalid(
                        "%s has a limit of %d, so it cannot shrink to %d.".formatted(queue, queue.limit(), depth));
            }
            queue.ring = queue.ring.resize(depth);
            request.call
                    .client()
                    .memory()
                    .copyOut(
                            RxeAbi.ModifySrq.MMAP_INFO_ADDR.get(in, ModifySrq.BYTES),
                            queue.ring.mmapInfo(),
                            RxeAbi.MmapInfo.BYTES);
        }
        queue.armLimit(limit);
    }

    void query(Request request) {
        RingReceiveQueue queue = context.srqs.get(Uverbs.QuerySrq.SRQ_HANDLE.getInt(request.body)).queue;
        ByteBuffer out = Field.struct(QuerySrqResponse.BYTES);
        QuerySrqResponse.MAX_WR.put(out, queue.ring.capacity());
        QuerySrqResponse.MAX_SGE.put(out, queue.maxEntries);
        QuerySrqResponse.SRQ_LIMIT.put(out, queue.limit());
        request.respond(out);
    }

    void destroy(Request request) {
        UserSrq srq = context.srqs.get(Uverbs.DestroySrq.SRQ_HANDLE.getInt(request.body));
        context.destroy(request, context.srqs, srq);
        ByteBuffer out = Field.struct(Uverbs.DestroySrqResponse.BYTES);
        Uverbs.DestroySrqResponse.EVENTS_REPORTED.put(out, srq.asyncEventsRead);
        request.respond(out);
    }
}
