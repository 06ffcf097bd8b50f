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
 * A listener, one end of a connection, or a UD endpoint.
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
     * Claims a local address, which may be the wildcard, and a port; 0 picks a free one.
     *
     * @throws VerbsException if the address is not local or the port is taken
     */
    void bind(InetSocketAddress local);

    /**
     * Starts taking requests, after {@link #bind}. While {@code backlog} are unanswered, more are dropped and their
     * senders try again. 0 stands for 1,024, and the most is 4,096.
     */
    void listen(int backlog);

    /**
     * Finds the way to a peer or multicast group, and binds if that was not done. No packet is sent.
     *
     * @throws VerbsException if the name is unresolved or there is no route
     */
    void resolve(InetSocketAddress remote);

    /** Makes a queue pair that this ID moves through its states. Receives may be posted at once. The caller closes it. */
    QueuePair createQp(ProtectionDomain pd, QpSpec spec);

    /** Returns the change that takes a queue pair which the application manages to INIT, RTR or RTS. */
    QpAttributes qpAttributes(QpState target);

    /** Asks the resolved peer for a connection, or on UD for its queue pair. */
    void connect(ConnectionParams params);

    /**
     * Accepts the request that made this ID. Post receives first: data can arrive before {@code ESTABLISHED}. Like
     * {@link #reject} and {@link #establish}, it does nothing if the peer has withdrawn, which an event then reports.
     */
    void accept(ConnectionParams params);

    /** Refuses the request that made this ID, with at most 148 bytes for the peer, or 136 on UD. */
    void reject(byte[] privateData);

    /** Completes a connection after {@code CONNECT_RESPONSE}. */
    void establish();

    /**
     * Ends the connection or the attempt at one, if it has not ended, and moves the queue pair from {@link #createQp}
     * to ERR. {@code DISCONNECTED} follows.
     */
    void disconnect();

    /**
     * Joins a multicast group on a bound or resolved UD ID, and attaches its queue pair, now or when it is created.
     *
     * @param sendOnly whether to leave out receiving
     */
    DatagramTarget joinMulticast(InetAddress group, boolean sendOnly);

    /** Leaves a group, and detaches the queue pair. */
    void leaveMulticast(InetAddress group);

    /** Sends this ID's events, those now waiting too, to another channel of the same device. */
    void migrate(CmChannel channel);

    /** Sets the IP TOS of the connection, 0 to 255. A listener passes this and the other options to its requests. */
    CmId trafficClass(int value);

    /** Sets the queue pair's {@link QpAttributes#ackTimeout(int)}. The default is 17, or what the request says. */
    CmId ackTimeout(int code);

    /** Sets the queue pair's {@link QpAttributes#minRnrTimer(int)}. The default is 12, which is 0.64 ms. */
    CmId minRnrTimer(int code);

    /**
     * Sets how long both sides wait for each CM message, rounded up to 4.096 µs times a power of two, and how often
     * they resend it, 0 to 15. The default is about one second, and 15.
     */
    CmId responseTimeout(Duration timeout, int retries);

    /** Returns the local address and port, as the program named them, or null before there are any. */
    @Nullable
    InetSocketAddress localAddress();

    /** Returns the peer's address and port, as the connecting program named them, or null before there are any. */
    @Nullable
    InetSocketAddress remoteAddress();

    /** Returns the GIDs that packets travel between, or null before {@link #resolve} or a request. */
    @Nullable
    AddressVector route();

    /**
     * Releases the ID. It refuses an unanswered request, ends a connection, leaves its groups and discards its waiting
     * events. A listener's accepted connections live on.
     */
    @Override
    void close();
}
