package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpSpec;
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
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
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
 * without disconnecting, that is detected only when a transfer fails.
 */
public final class Endpoint implements AutoCloseable {
    private static final int MAX_INLINE_BYTES = 256;
    private static final Duration CLOSE_POLL_INTERVAL = Duration.ofMillis(10);

    private final OwnedResources resources;
    private final CmId id;
    private final EndpointOptions options;
    private final EndpointState state;
    private final ProtectionDomain pd;
    private final EndpointSender sender;
    private final EndpointReceiver receiver;

    private Endpoint(OwnedResources resources, CmId id, EndpointState state, EndpointOptions options) {
        this.resources = resources;
        this.id = id;
        this.state = state;
        this.options = options;
        Device device = id.device();
        ProtectionDomain shared = options.protectionDomain();
        pd = shared != null ? shared : device.allocatePd();
        if (shared == null) {
            resources.add(pd::close);
        }
        CompletionQueue sendCq = device.createCq(options.depth());
        resources.add(sendCq::close);
        CompletionQueue receiveCq = device.createCq(options.depth());
        resources.add(receiveCq::close);
        List<MemoryRegion> buffers = Stream.generate(
                        () -> register(new byte[options.maxMessageBytes()], Access.LOCAL_WRITE))
                .limit(options.depth())
                .toList();
        QueuePair qp = id.createQp(
                pd,
                new QpSpec(QpType.RC, sendCq, receiveCq)
                        .sendDepth(options.depth())
                        .receiveDepth(options.depth())
                        .maxSendEntries(1)
                        .maxReceiveEntries(1)
                        .maxInlineBytes(MAX_INLINE_BYTES));
        resources.add(qp::close);
        sender = new EndpointSender(device, qp, state, options);
        resources.add(sender::failOutstanding);
        receiver = new EndpointReceiver(qp, buffers, state, sender);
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
            var endpoint = new Endpoint(resources, id, new EndpointState(channel, id, new byte[0]), options.copy());
            id.connect(new ConnectionParams().privateData(options.privateData()));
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
            return new Endpoint(
                    resources,
                    id,
                    new EndpointState(channel, id, request.params().privateData()),
                    options);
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

    /** Tells, without waiting, whether the connection is up and neither side has ended it. */
    public boolean isConnected() {
        return !state.hasEnded() && state.isEstablished();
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
        checkLength(message.length);
        if (message.length <= MAX_INLINE_BYTES) {
            return sender.post(new SendRequest().addInline(message), null);
        }
        MemoryRegion copy = register(message.clone());
        return sender.post(new SendRequest().add(copy.slice()), copy);
    }

    /** Begins to send a message from registered memory, without a copy. Do not change it until the transfer ends. */
    public Transfer send(Slice message) {
        checkLength(message.length());
        return sender.post(new SendRequest().add(message), null);
    }

    /**
     * Waits for the next message. Returns null once the connection has ended and all its messages have been returned.
     *
     * @throws VerbsException with {@code TIMED_OUT} if none arrives in time, which leaves the connection usable;
     *     with {@code IO} and the cause if the connection broke
     */
    public byte @Nullable [] receive(Duration timeout) {
        return receiver.take(new Deadline(id.device(), timeout));
    }

    /** Begins an RDMA WRITE of {@code source} to the start of {@code target}. The peer's program is not involved. */
    public Transfer write(Slice source, RemoteRegion target) {
        return sender.post(
                new SendRequest().write(requireFits(target, source.length())).add(source), null);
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
     */
    @Override
    public void close() {
        try {
            if (!state.isClosed()) {
                drainSends();
            }
        } catch (IllegalStateException | VerbsException _) {
            // The device is closed or the thread was interrupted, so close without waiting.
        } finally {
            state.onClose();
            // Disconnect first, or the peer's operations would fail on regions that have been deregistered.
            id.close();
            resources.close();
        }
    }

    private void drainSends() {
        var deadline = new Deadline(id.device(), options.sendTimeout());
        while (!sender.drain(Collections.min(List.of(CLOSE_POLL_INTERVAL, deadline.remaining())))
                && !deadline.hasPassed()) {
            // The peer may be closing too, and waiting for us to post receives for its own messages.
            receiver.discard();
        }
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
