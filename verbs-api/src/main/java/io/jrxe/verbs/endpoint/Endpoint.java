package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.Slice;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.verbs.internal.EndpointSupport;
import io.jrxe.verbs.internal.ReceiveBuffer;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One end of an RC connection, with its own queue pair, CQs and receive buffers. It sends and receives messages, and
 * reads and writes the peer's memory. It is thread-safe.
 *
 * {@snippet :
 * try (var connection = Endpoint.connect(device, new InetSocketAddress("localhost", 7471), timeout)) {
 *     connection.send("hello".getBytes(UTF_8));
 *     byte[] answer = connection.receive(timeout);
 * }
 * }
 *
 * <p>A failed transfer breaks the connection, and every later call throws the cause of that failure. If the peer dies
 * without disconnecting, that is detected only when a transfer or a {@linkplain EndpointOptions#keepAlive keep-alive}
 * fails.
 */
public final class Endpoint implements AutoCloseable {
    private static final int MAX_INLINE_BYTES = 256;

    private final OwnedResources resources;
    private final CmId id;
    private final EndpointOptions options;
    private final EndpointState state;
    private final ProtectionDomain pd;
    private final QueuePair qp;
    private final Callbacks callbacks;
    private final EndpointSender sender;
    private final EndpointReceiver receiver;
    private final EndpointCloser closer;

    private Endpoint(
            OwnedResources resources, CmChannel channel, CmId id, byte[] privateData, EndpointOptions options) {
        this.resources = resources;
        this.id = id;
        this.options = options;
        Device device = id.device();
        callbacks = new Callbacks(device);
        state = new EndpointState(channel, id, privateData, callbacks);
        options.ackTimeoutCode().ifPresent(id::ackTimeout);
        ProtectionDomain shared = options.protectionDomain();
        pd = shared != null ? shared : device.allocatePd();
        if (shared == null) {
            resources.add(pd::close);
        }
        CompletionQueue sendCq = device.createCq(EndpointSender.queueDepth(options));
        resources.add(sendCq::close);
        CompletionQueue receiveCq = device.createCq(options.depth());
        resources.add(receiveCq::close);
        List<ReceiveBuffer> buffers =
                Stream.generate(this::newReceiveBuffer).limit(options.depth()).toList();
        qp = id.createQp(
                pd,
                new QpSpec(QpType.RC, sendCq, receiveCq)
                        .sendDepth(EndpointSender.queueDepth(options))
                        .receiveDepth(options.depth())
                        .maxSendEntries(1)
                        .maxReceiveEntries(1)
                        .maxInlineBytes(MAX_INLINE_BYTES));
        resources.add(qp::close);
        sender = new EndpointSender(device, qp, state, options, callbacks);
        resources.add(sender::onClosed);
        receiver = new EndpointReceiver(device, qp, buffers, state, sender);
        closer = new EndpointCloser(device, options.sendTimeout(), state, sender, receiver, this::release);
        if (options.keepAlive().isPositive()) {
            var keepAlive = new KeepAlive(device, options.keepAlive(), state, sender);
            resources.add(keepAlive::stop);
            keepAlive.start();
        }
    }

    private ReceiveBuffer newReceiveBuffer() {
        ReceiveBuffer buffer = id.device() instanceof EndpointSupport support
                ? support.newReceiveBuffer(pd, options.maxMessageBytes())
                : new ArrayReceiveBuffer(pd, options.maxMessageBytes());
        resources.add(buffer::close);
        return buffer;
    }

    /** Listens with the default options. */
    public static Listener listen(Device device, InetSocketAddress local) {
        return listen(device, local, new EndpointOptions());
    }

    /**
     * Listens on an address of this host or on the wildcard; port 0 picks a free one.
     *
     * @param options the options of every endpoint that the listener returns
     * @throws VerbsException if the address is not local or the port is taken
     */
    public static Listener listen(Device device, InetSocketAddress local, EndpointOptions options) {
        var resources = new OwnedResources();
        return resources.setUp(() -> new Listener(resources, device, local, options.copy()));
    }

    /** Connects with the default options. */
    public static Endpoint connect(Device device, InetSocketAddress remote, Duration timeout) {
        return connect(device, remote, new EndpointOptions(), timeout);
    }

    /**
     * Connects to a listener.
     *
     * @throws VerbsException with {@code REFUSED}, {@code TIMED_OUT} or {@code UNREACHABLE}, and the cause
     */
    public static Endpoint connect(Device device, InetSocketAddress remote, EndpointOptions options, Duration timeout) {
        Endpoint endpoint = beginConnect(device, remote, options);
        return endpoint.resources.setUp(() -> endpoint.awaitConnected(timeout));
    }

    /** Begins to connect with the default options. */
    public static Endpoint beginConnect(Device device, InetSocketAddress remote) {
        return beginConnect(device, remote, new EndpointOptions());
    }

    /**
     * Begins to connect, and returns at once. This lets one thread run both ends: it calls this, and then accepts on
     * the listener. The first call that needs the connection waits until it is established.
     */
    public static Endpoint beginConnect(Device device, InetSocketAddress remote, EndpointOptions options) {
        var resources = new OwnedResources();
        return resources.setUp(() -> {
            CmChannel channel = device.createCmChannel();
            resources.add(channel::close);
            CmId id = channel.createId(PortSpace.TCP);
            resources.add(id::close);
            id.resolve(remote);
            var endpoint = new Endpoint(resources, channel, id, new byte[0], options.copy());
            var params = new ConnectionParams().privateData(options.privateData());
            options.retryCount().ifPresent(params::retryCount);
            id.connect(params);
            return endpoint;
        });
    }

    static Endpoint forRequest(CmEvent request, EndpointOptions options) {
        var resources = new OwnedResources();
        CmId id = request.id();
        resources.add(id::close);
        return resources.setUp(() -> {
            CmChannel channel = id.device().createCmChannel();
            resources.add(() -> {
                id.close();
                channel.close();
            });
            id.migrate(channel);
            return new Endpoint(resources, channel, id, request.params().privateData(), options);
        });
    }

    /**
     * Waits until the connection is established, and returns this endpoint. A timeout cancels the attempt.
     *
     * @throws VerbsException with {@code REFUSED} or {@code TIMED_OUT}, and the cause
     */
    public Endpoint awaitConnected(Duration timeout) {
        var deadline = new Deadline(id.device(), timeout);
        if (!state.awaitEstablished(deadline)) {
            throw deadline.timedOut("Could not connect", state.abortHandshake());
        }
        return this;
    }

    /** Accepts a request from {@link Listener#nextRequest}, with at most 196 bytes of private data. */
    public void accept(byte[] privateData) {
        id.accept(new ConnectionParams().privateData(privateData));
        options.retryCount().ifPresent(this::replaceRetryCount);
        state.onAccept();
    }

    /** The CM gives both QPs the client's count, and only a drained QP can change it. */
    private void replaceRetryCount(int count) {
        try {
            qp.modify(new QpAttributes().state(QpState.SQD));
            qp.modify(new QpAttributes().state(QpState.SQD).retryCount(count));
            qp.modify(new QpAttributes().state(QpState.RTS));
        } catch (IllegalStateException _) {
            // The client has given up, and the QP has left RTS.
        }
    }

    /** Rejects a request from {@link Listener#nextRequest}, with at most 148 bytes of private data, and closes. */
    public void reject(byte[] privateData) {
        id.reject(privateData);
        close();
    }

    /**
     * Returns the private data of the peer's connect, accept or reject, padded with zeros to 56, 196 or 148 bytes
     * respectively. On a client it is empty until {@link #awaitConnected} has returned or thrown.
     */
    public byte[] privateData() {
        return state.privateData();
    }

    /** Returns the peer's address and port. */
    public InetSocketAddress remoteAddress() {
        return Objects.requireNonNull(id.remoteAddress());
    }

    /**
     * Tells, without waiting, whether the connection is up, and has neither ended nor broken. On a server it is up from
     * the accept on. Messages may still wait to be received when this is false.
     */
    public boolean isConnected() {
        try {
            return qp.state() != QpState.ERR && !state.hasEnded() && (state.isEstablished() || state.isAccepted());
        } catch (IllegalStateException e) {
            // A simulation also throws this, to end a loop that never would.
            if (!state.isClosed() && id.device() instanceof EndpointSupport support && !support.isClosed()) {
                throw e;
            }
            return false;
        }
    }

    /**
     * Tells whether no message will come any more: the connection has ended, and a receive or poll has reached that
     * end.
     */
    public boolean atEnd() {
        return receiver.isAtEnd();
    }

    /** Tells whether the connection is up and a transfer would begin without waiting. */
    public boolean canSend() {
        return isConnected() && sender.canSend();
    }

    /**
     * Sets a callback, so that one thread can serve many endpoints, or removes it with null. It runs once at first, and
     * then when messages arrive, when the connection comes up, ends or breaks, and when {@link #canSend()} has returned
     * false and there is room again. It should {@link #poll()} until that returns null.
     *
     * <p>The rules of {@link io.jrxe.verbs.EventChannel#onReady} apply. Since a callback cannot wait, it may begin up
     * to 1,024 transfers beyond the {@linkplain EndpointOptions#depth(int) depth}, and its {@link #close()} returns
     * before they have finished.
     */
    public void onReady(@Nullable Runnable callback) {
        if (state.isClosed()) {
            return;
        }
        callbacks.setOnReady(null);
        if (callback != null) {
            sender.watchCompletions();
        }
        receiver.onMessages(callback == null ? null : callbacks::runOnReady);
        callbacks.setOnReady(callback);
        callbacks.signalReady();
    }

    /** Returns a snapshot of the {@linkplain QueuePair#counters() counters of its queue pair}. */
    public Map<String, Long> counters() {
        return qp.counters();
    }

    boolean hasEnded() {
        return state.hasEnded();
    }

    /** Registers memory as {@link ProtectionDomain#register} does. Closing the endpoint closes the region too. */
    public MemoryRegion register(MemorySegment memory, Access... access) {
        return resources.whileOpen(() -> new OwnedRegion(pd.register(memory, access), resources));
    }

    /** Registers an array. */
    public MemoryRegion register(byte[] memory, Access... access) {
        return register(MemorySegment.ofArray(memory), access);
    }

    /** Begins to send a copy of a message. Up to 256 bytes are sent inline. Awaiting the transfer is optional. */
    public Transfer send(byte[] message) {
        return send(message, new SendRequest());
    }

    /** Sends as {@link #send(byte[])} does, with 32 bits of immediate data that {@link #poll()} gives the peer. */
    public Transfer send(byte[] message, int immediate) {
        return send(message, new SendRequest().immediate(immediate));
    }

    private Transfer send(byte[] message, SendRequest request) {
        checkLength(message.length);
        if (message.length <= MAX_INLINE_BYTES) {
            return sender.post(request.addInline(message), null);
        }
        MemoryRegion copy = register(message.clone());
        return sender.post(request.add(copy.slice()), copy);
    }

    /** Begins to send a message from registered memory, without a copy. Do not change it until the transfer ends. */
    public Transfer send(Slice message) {
        checkLength(message.length());
        return sender.post(new SendRequest().add(message), null);
    }

    /** Sends as {@link #send(Slice)} does, with immediate data. */
    public Transfer send(Slice message, int immediate) {
        checkLength(message.length());
        return sender.post(new SendRequest().immediate(immediate).add(message), null);
    }

    /**
     * Waits for the next message. Returns null once the connection has ended and all its messages have been returned.
     *
     * @throws VerbsException with {@code TIMED_OUT} if none arrives in time, which leaves the connection usable;
     *     with {@code IO} and the cause if the connection broke
     */
    public byte @Nullable [] receive(Duration timeout) {
        Message message = poll(timeout);
        if (message != null) {
            return message.bytes();
        }
        if (receiver.hasReachedEnd()) {
            return null;
        }
        throw Deadline.timedOut(
                timeout,
                "No message came from " + state.peer(),
                state.isEstablished() ? "" : "The connection is not up yet.");
    }

    /**
     * Returns the next message with its immediate data, or null if there is none. {@link #atEnd()} then tells whether
     * one can still come.
     *
     * @throws VerbsException with the cause, if the connection broke or could not be made
     */
    public @Nullable Message poll() {
        return receiver.poll(null);
    }

    /** As {@link #poll()}, but waits up to this long for a message. At the end it returns null at once. */
    public @Nullable Message poll(Duration timeout) {
        return receiver.poll(Objects.requireNonNull(timeout, "timeout"));
    }

    /** Begins an RDMA WRITE of {@code source} to the start of {@code target}. The peer's program is not involved. */
    public Transfer write(Slice source, RemoteRegion target) {
        return sender.post(writeRequest(source, target), null);
    }

    /**
     * Begins a WRITE with immediate data. Once the bytes are in place, the peer gets a {@link Message} with that data.
     */
    public Transfer write(Slice source, RemoteRegion target, int immediate) {
        return sender.post(writeRequest(source, target).immediate(immediate), null);
    }

    private static SendRequest writeRequest(Slice source, RemoteRegion target) {
        return new SendRequest().write(requireFits(target, source.length())).add(source);
    }

    /**
     * Begins an RDMA READ from the start of {@code source} into {@code target}. The target's region needs
     * {@link Access#LOCAL_WRITE}.
     */
    public Transfer read(RemoteRegion source, Slice target) {
        return sender.post(
                new SendRequest().read(requireFits(source, target.length())).add(target), null);
    }

    /**
     * Atomically replaces the aligned 64-bit value at {@code target} if it equals {@code expected}. Returns the
     * original value.
     */
    public long compareAndSwap(RemoteRegion target, long expected, long replacement, Duration timeout) {
        requireFits(target, Long.BYTES);
        return atomic(new SendRequest().compareAndSwap(target.address(), target.key(), expected, replacement), timeout);
    }

    /** Atomically adds to the aligned 64-bit value at {@code target}. Returns the original value. */
    public long fetchAndAdd(RemoteRegion target, long addend, Duration timeout) {
        requireFits(target, Long.BYTES);
        return atomic(new SendRequest().fetchAndAdd(target.address(), target.key(), addend), timeout);
    }

    /**
     * Waits up to {@link EndpointOptions#sendTimeout()} for outstanding transfers, then disconnects and releases
     * everything. It does not report whether those transfers succeeded. To find out, await the last one first.
     *
     * <p>In a callback it returns at once, and the rest happens when that wait would have ended.
     */
    @Override
    public void close() {
        callbacks.setOnReady(null);
        closer.close(callbacks.isInCallback());
    }

    private void release() {
        state.onClose();
        // Disconnect first, or the peer's operations would fail on regions that have been deregistered.
        id.close();
        resources.close();
    }

    @Override
    public String toString() {
        return "endpoint to %s on %s, %s".formatted(state.peer(), qp, sender.isBroken() ? "broken" : state.describe());
    }

    private long atomic(SendRequest request, Duration timeout) {
        byte[] original = new byte[Long.BYTES];
        MemoryRegion result = register(original, Access.LOCAL_WRITE);
        sender.post(request.add(result.slice()), result).await(timeout);
        return ByteBuffer.wrap(original).order(ByteOrder.nativeOrder()).getLong();
    }

    private void checkLength(long messageBytes) {
        if (messageBytes > options.maxMessageBytes()) {
            throw new IllegalArgumentException(
                    ("A message of %d bytes is longer than the %d that this endpoint allows. Raise"
                                    + " EndpointOptions.maxMessageBytes on both sides, or use write.")
                            .formatted(messageBytes, options.maxMessageBytes()));
        }
    }

    /** Checks the length locally, because a remote access error would break the connection. */
    private static RemoteRegion requireFits(RemoteRegion remote, long bytes) {
        if (bytes > remote.length()) {
            throw new IllegalArgumentException(
                    bytes + " bytes do not fit in the remote region, which is " + remote + ".");
        }
        return remote;
    }
}
