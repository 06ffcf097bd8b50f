package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.Field;
import io.jrxe.daemon.abi.RxeAbi;
import io.jrxe.daemon.abi.Uverbs;
import io.jrxe.daemon.abi.Uverbs.CreateCq;
import io.jrxe.daemon.abi.Uverbs.CreateCqResponse;
import io.jrxe.daemon.abi.Uverbs.ExCreateCq;
import io.jrxe.daemon.abi.Uverbs.ExCreateCqResponse;
import io.jrxe.daemon.client.Call;
import io.jrxe.daemon.linux.Errno;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The commands for CQs and completion channels. */
final class CqCommands {
    /** rxe has one for each core, and programs spread their CQs over them. Here they are all alike. */
    static final int COMPLETION_VECTORS = Runtime.getRuntime().availableProcessors();

    private final UverbsContext context;

    CqCommands(UverbsContext context) {
        this.context = context;
    }

    void createChannel(Request request) {
        context.client.beforeCreate("completion channel");
        request.respondWithDescriptor(
                Field.struct(Uverbs.CreateCompChannelResponse.BYTES), Uverbs.CreateCompChannelResponse.FD);
        CompletionChannel.open(context.files, context.quota, request.call);
    }

    void create(Request request) {
        ByteBuffer in = request.bodyAsPlain();
        request.requireProviderResponse(RxeAbi.MmapInfo.BYTES);
        if (request.command.isExtended()
                && (ExCreateCq.COMP_MASK.get(request.body) | ExCreateCq.FLAGS.get(request.body)) != 0) {
            throw new Errno(Errno.EOPNOTSUPP, "A CQ has no time stamps, and cannot ignore an overflow.");
        }
        int capacity = checkCapacity(CreateCq.CQE.get(in));
        Errno.checkRange("The completion vector", CreateCq.COMP_VECTOR.get(in), 0, COMPLETION_VECTORS - 1);
        CompletionChannel channel = channelBehind(request.call, CreateCq.COMP_CHANNEL.getInt(in));
        UserCq cq = context.create(
                request,
                "CQ",
                context.cqs,
                handle -> new UserCq(handle, CreateCq.USER_HANDLE.get(in), context, capacity, channel));
        ByteBuffer out = Field.struct(ExCreateCqResponse.BYTES);
        CreateCqResponse.CQ_HANDLE.put(out, cq.handle);
        CreateCqResponse.CQE.put(out, cq.capacity());
        ExCreateCqResponse.RESPONSE_LENGTH.put(out, out.capacity());
        request.respond(out, cq.ring.mmapInfo());
    }

    private static int checkCapacity(long capacity) {
        return Errno.checkRange("The capacity of a CQ", capacity, 1, DeviceQueries.MAX_CQ_CAPACITY);
    }

    private @Nullable CompletionChannel channelBehind(Call call, int descriptor) {
        if (descriptor < 0) {
            return null;
        }
        if (context.files.find(call.fileBehind(descriptor)) instanceof CompletionChannel channel) {
            return channel;
        }
        throw new Errno(Errno.EBADF, "Descriptor " + descriptor + " is not a completion channel.");
    }

    void resize(Request request) {
        UserCq cq = context.cqs.get(Uverbs.ResizeCq.CQ_HANDLE.getInt(request.body));
        request.requireProviderResponse(RxeAbi.MmapInfo.BYTES);
        // Sends that were posted before this call, and need no answer, count among the CQ's entries.
        context.stack.flush();
        cq.ring = cq.ring.resize(checkCapacity(Uverbs.ResizeCq.CQE.get(request.body)));
        ByteBuffer out = Field.struct(Uverbs.ResizeCqResponse.BYTES);
        Uverbs.ResizeCqResponse.CQE.put(out, cq.capacity());
        request.respond(out, cq.ring.mmapInfo());
    }

    void arm(Request request) {
        context.cqs
                .get(Uverbs.ReqNotifyCq.CQ_HANDLE.getInt(request.body))
                .arm(Uverbs.ReqNotifyCq.SOLICITED_ONLY.get(request.body) != 0);
    }

    void destroy(Request request) {
        UserCq cq = context.cqs.get(Uverbs.DestroyCq.CQ_HANDLE.getInt(request.body));
        context.destroy(request, context.cqs, cq);
        if (cq.channel != null) {
            cq.channel.withdraw(cq, request.call);
        }
        ByteBuffer out = Field.struct(Uverbs.DestroyCqResponse.BYTES);
        Uverbs.DestroyCqResponse.COMP_EVENTS_REPORTED.put(out, cq.completionEventsRead);
        Uverbs.DestroyCqResponse.ASYNC_EVENTS_REPORTED.put(out, cq.asyncEventsRead);
        request.respond(out);
    }
}
