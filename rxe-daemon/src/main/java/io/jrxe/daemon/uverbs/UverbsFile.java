package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.Field;
import io.jrxe.daemon.abi.Ibv;
import io.jrxe.daemon.abi.Shim;
import io.jrxe.daemon.abi.Uverbs;
import io.jrxe.daemon.client.Call;
import io.jrxe.daemon.client.Client;
import io.jrxe.daemon.client.OpenFile;
import io.jrxe.daemon.client.OpenFiles;
import io.jrxe.daemon.client.Resource;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.EventLoop;
import io.jrxe.daemon.linux.Libc;
import io.jrxe.daemon.linux.SocketPair;
import io.jrxe.daemon.stack.Device;
import io.jrxe.daemon.stack.VisibleDevice;
import io.jrxe.link.linux.NativeStruct;
import io.jrxe.observe.Cause;
import java.nio.ByteBuffer;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An open {@code /dev/infiniband/uverbsN}. The program's descriptor is a memfd, whose closing the daemon cannot see. So
 * the file lives for as long as the shim's doorbell socket or the context's {@code async_fd} is open.
 */
public final class UverbsFile implements OpenFile {
    private static final NativeStruct DOORBELLS = NativeStruct.allocate(1024 * Integer.BYTES);

    private final OpenFiles files;
    private final UverbsContext context;
    private final MemoryCommands memory;
    private final CqCommands cqs;
    private final SrqCommands srqs;
    private final QpCommands qps;
    private final IntConsumer portListener;
    private final Runnable takeDoorbells = this::takeDoorbells;
    private final long number;
    private int doorbellSocket = -1;
    private boolean hasContext;
    private boolean isPortActive;
    private @Nullable Cause failure;

    private UverbsFile(OpenFiles files, Client client, Device device) {
        this.files = files;
        this.context = new UverbsContext(client, device, files, this::releaseIfClosed);
        this.memory = new MemoryCommands(context);
        this.cqs = new CqCommands(context);
        this.srqs = new SrqCommands(context);
        this.qps = new QpCommands(context);
        this.portListener = this::onPortEvent;
        this.isPortActive = client.isPortActive(device);
        this.number = files.add(this);
        client.retain();
        context.device.addPortListener(portListener);
    }

    /** Returns 0, or a negative errno that needs no explanation. */
    public static int open(OpenFiles files, Call call) {
        VisibleDevice named = call.client().devices().find(call.address());
        if (named == null) {
            return -Errno.ENOENT;
        }
        var file = new UverbsFile(files, call.client(), named.device());
        try {
            file.passTo(call);
            return 0;
        } catch (Errno e) {
            file.releaseIfClosed();
            throw e;
        }
    }

    private void passTo(Call call) {
        call.passFile(Shim.Kind.UVERBS, number, context.rings.duplicate());
        SocketPair pair = files.openSocket(Libc.SOCK_STREAM);
        call.passFile(Shim.Kind.UVERBS, number, pair.passed());
        doorbellSocket = pair.own();
        files.loop().watch(doorbellSocket, EventLoop.READABLE, hungUp -> {
            context.stack.run(takeDoorbells);
            if (hungUp) {
                closeDoorbellSocket();
                releaseIfClosed();
            }
        });
    }

    /** The socket carries the handles of QPs that have been posted to. Any other number is ignored. */
    private void takeDoorbells() {
        ByteBuffer handles = DOORBELLS.bytes();
        int bytes = Libc.RECV.call(doorbellSocket, DOORBELLS.address(), handles.capacity(), Libc.MSG_DONTWAIT);
        for (int at = 0; at + Integer.BYTES <= bytes; at += Integer.BYTES) {
            UserQp qp = context.qps.find(handles.getInt(at));
            if (qp != null) {
                qp.onDoorbellRung();
            }
        }
        context.stack.polledQueues().poll();
    }

    @Override
    public void takePosts(Client client) {
        if (client.equals(context.client)) {
            context.stack.run(takeDoorbells);
            context.stack.takeTurn();
        }
    }

    @Override
    public Client opener() {
        return context.client;
    }

    @Override
    public Stream<Resource> resourcesOn(Predicate<Device> devices) {
        return hasContext && devices.test(context.device) ? context.resources() : Stream.empty();
    }

    private void onPortEvent(int type) {
        if (type == Ibv.IBV_EVENT_GID_CHANGE) {
            context.asyncEvents.raise(type, () -> "GID_CHANGE");
        } else {
            reportPortState();
        }
    }

    private void reportPortState() {
        if (isPortActive != context.client.isPortActive(context.device)) {
            isPortActive = !isPortActive;
            context.asyncEvents.raise(
                    isPortActive ? Ibv.IBV_EVENT_PORT_ACTIVE : Ibv.IBV_EVENT_PORT_ERR,
                    Cause.of(
                            isPortActive
                                    ? "PORT_ACTIVE"
                                    : "PORT_ERR: the interface or a fault plan has taken it down."));
        }
    }

    @Override
    public void onFaultsChanged() {
        reportPortState();
        if (context.waitsForPosts != context.client.waitsForPosts()) {
            context.waitsForPosts = !context.waitsForPosts;
            context.qps.all().forEach(UserQp::onWaitingChanged);
        }
    }

    @Override
    public void onDeviceLost(Predicate<Device> devices, Cause cause) {
        if (failure == null && devices.test(context.device)) {
            failure = Cause.of("The device has failed.").then(cause);
            context.asyncEvents.raise(Ibv.IBV_EVENT_DEVICE_FATAL, failure);
            for (UserQp each : context.qps.all()) {
                each.qp.fail(failure);
                each.onDoorbell();
            }
        }
    }

    @Override
    public void write(Call call) {
        var request = new Request(call);
        if (hasContext == (request.command == UverbsCommand.GET_CONTEXT)) {
            throw Errno.invalid("A file takes GET_CONTEXT once, before any other command.");
        }
        if (failure != null && !request.command.outlastsDevice()) {
            throw new Errno(Errno.EIO, failure.explain() + " Close it, and open it again.");
        }
        context.stack.run(() -> {
            // What the program posted before this command comes before it.
            takeDoorbells();
            execute(request);
        });
    }

    @Override
    public void ioctl(Call call) {
        AdviseMr.run(context, call);
    }

    private void execute(Request request) {
        switch (request.command) {
            case GET_CONTEXT -> getContext(request);
            case QUERY_DEVICE, EX_QUERY_DEVICE -> DeviceQueries.queryDevice(request, context.device);
            case QUERY_PORT -> DeviceQueries.queryPort(request, context.device, isPortActive);
            case ALLOC_PD -> memory.allocatePd(request);
            case DEALLOC_PD -> memory.deallocatePd(request);
            case REG_MR -> memory.register(request);
            case REREG_MR -> memory.reregister(request);
            case DEREG_MR -> memory.deregister(request);
            case ALLOC_MW -> memory.allocateWindow(request);
            case DEALLOC_MW -> memory.deallocateWindow(request);
            case CREATE_COMP_CHANNEL -> cqs.createChannel(request);
            case CREATE_CQ, EX_CREATE_CQ -> cqs.create(request);
            case RESIZE_CQ -> cqs.resize(request);
            case REQ_NOTIFY_CQ -> cqs.arm(request);
            case DESTROY_CQ -> cqs.destroy(request);
            case CREATE_SRQ -> srqs.create(request);
            case MODIFY_SRQ -> srqs.modify(request);
            case QUERY_SRQ -> srqs.query(request);
            case DESTROY_SRQ -> srqs.destroy(request);
            case CREATE_QP, EX_CREATE_QP -> qps.create(request);
            case MODIFY_QP -> qps.modify(request);
            case QUERY_QP -> qps.query(request);
            case POST_SEND -> qps.post(request);
            case DESTROY_QP -> qps.destroy(request);
            case ATTACH_MCAST, DETACH_MCAST -> qps.attachOrDetach(request);
            case CREATE_AH -> qps.createAh(request);
            case DESTROY_AH -> qps.destroyAh(request);
        }
    }

    private void getContext(Request request) {
        ByteBuffer response = Field.struct(Uverbs.GetContextResponse.BYTES);
        Uverbs.GetContextResponse.NUM_COMP_VECTORS.put(response, CqCommands.COMPLETION_VECTORS);
        request.respondWithDescriptor(response, Uverbs.GetContextResponse.ASYNC_FD);
        context.asyncEvents.open(files, request.call);
        hasContext = true;
    }

    private void closeDoorbellSocket() {
        if (doorbellSocket >= 0) {
            files.loop().close(doorbellSocket);
            doorbellSocket = -1;
        }
    }

    private void releaseIfClosed() {
        if (doorbellSocket < 0 && !context.asyncEvents.isOpen()) {
            files.release(number);
        }
    }

    @Override
    public void release() {
        closeDoorbellSocket();
        context.device.removePortListener(portListener);

        context.stack.run(context::destroyAll);
        context.rings.close();

        context.client.release();
    }
}
