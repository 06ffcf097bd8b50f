package io.jrxe.verbs.cm;

import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.VerbsException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A CM ID ({@code struct rdma_cm_id}), which is to RDMA what a socket is to TCP. It is a listener, one end of a
 * connection, or a UD endpoint.
 *
 * <p>A server calls {@link #bind} and {@link #listen}, then {@link #createQp} and {@link #accept} on the ID of each
 * request. A client calls {@link #resolve}, {@link #createQp} and {@link #connect}.
 */
public interface CmId extends AutoCloseable {
    /** Returns the device that this belongs to. */
    Device device();

    /** Returns the port space. */
    PortSpace portSpace();

    /**
     * Binds to a local address, which may be the wildcard, and a port. Port 0 picks a free one. IDs of one
     * device can share a port if each has a specific address of its own.
     *
     * @throws VerbsException if the address is not local or the port is taken
     */
    void bind(InetSocketAddress local);

    /**
     * Listens for connection requests. Call {@link #bind} first.
     *
     * <p>While {@code backlog} requests are unread, further ones are dropped, and their senders retry. A backlog of
     * 0 means 1,024, and the maximum is 4,096.
     */
    void listen(int backlog);

    /**
     * Resolves the address of a peer or multicast group and the route to it, like {@code rdma_resolve_addr} and
     * {@code rdma_resolve_route} together. It binds the ID if that is unbound. No packet is sent.
     *
     * @throws VerbsException if the name is unresolved or there is no route
     */
    void resolve(InetSocketAddress remote);

    /**
     * Creates a queue pair whose state transitions this ID performs ({@code rdma_create_qp}). Receives may be posted at
     * once. The caller must close the queue pair.
     */
    QueuePair createQp(ProtectionDomain pd, QpSpec spec);

    /** Returns the attributes that move an application-managed QP to INIT, RTR or RTS ({@code rdma_init_qp_attr}). */
    QpAttributes qpAttributes(QpState target);

    /** Sends a connection request to the resolved peer. On UD it looks up the peer's QP number instead (SIDR). */
    void connect(ConnectionParams params);

    /**
     * Accepts the connection request that created this ID. Post receives first, because data can arrive before
     * {@code ESTABLISHED}.
     *
     * <p>If the peer has cancelled its request, this does nothing, and an event reports the cancellation. The same
     * applies to {@link #reject} and {@link #establish}.
     */
    void accept(ConnectionParams params);

    /** Rejects the request that created this ID. The private data is at most 148 bytes, or 136 on UD. */
    void reject(byte[] privateData);

    /** Completes a connection after {@code CONNECT_RESPONSE}. */
    void establish();

    /**
     * Disconnects, or cancels a connection attempt, unless that has already happened. It moves the queue pair from
     * {@link #createQp} to ERR. A {@code DISCONNECTED} event follows.
     */
    void disconnect();

    /**
     * Joins a multicast group. The ID must be a UD ID that is bound or resolved. Its queue pair is attached to the
     * group now, or when it is created.
     *
     * @param sendOnly if true, the ID only sends to the group, and receives nothing from it
     */
    DatagramTarget joinMulticast(InetAddress group, boolean sendOnly);

    /** Leaves a group, and detaches the queue pair. */
    void leaveMulticast(InetAddress group);

    /** Moves this ID, with its queued events, to another channel of the same device. */
    void migrate(CmChannel channel);

    /** Sets the IP TOS of the connection, 0 to 255. A listener's new IDs inherit this and the other options. */
    CmId trafficClass(int value);

    /**
     * Sets the queue pair's {@link QpAttributes#ackTimeout(int)}. The default is 17 on the connecting side, and the
     * value from the connection request on the accepting side.
     */
    CmId ackTimeout(int code);

    /**
     * Sets the queue pair's {@link QpAttributes#minRnrTimer(int)}. The default is 12, which is 0.64 ms, if this side's
     * {@link ConnectionParams#rnrRetryCount(int)} is 7. Otherwise it is 0, which is 655 ms.
     */
    CmId minRnrTimer(int code);

    /**
     * Sets how long both sides wait for the reply to a CM message, and how many times they retransmit the message. The
     * timeout is rounded up to 4.096 µs times a power of two, and {@code retries} is 0 to 15. The defaults are about
     * one second and 15 retries.
     */
    CmId responseTimeout(Duration timeout, int retries);

    /** Returns the local address and port as the program specified them, or null if there are none yet. */
    @Nullable
    InetSocketAddress localAddress();

    /** Returns the peer's address and port as the connecting program specified them, or null if there are none yet. */
    @Nullable
    InetSocketAddress remoteAddress();

    /** Returns the source and destination GIDs, or null until {@link #resolve} or a request has set them. */
    @Nullable
    AddressVector route();

    /**
     * Destroys the ID. This rejects an unanswered request, ends a connection, leaves multicast groups and discards the
     * ID's queued events. Connections that a listener has accepted stay open.
     */
    @Override
    void close();
}
