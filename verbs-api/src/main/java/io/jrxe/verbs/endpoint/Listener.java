package io.jrxe.verbs.endpoint;

import io.jrxe.verbs.Device;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A port on which connections are accepted, from {@link Endpoint#listen}. */
public final class Listener implements AutoCloseable {
    private static final int BACKLOG = 128;

    private final OwnedResources resources;
    private final EndpointOptions options;
    private final CmChannel channel;
    private final CmId id;
    private volatile boolean closed;

    Listener(OwnedResources resources, Device device, InetSocketAddress local, EndpointOptions options) {
        this.resources = resources;
        this.options = options;
        channel = device.createCmChannel();
        resources.add(this::closeChannel);
        id = channel.createId(PortSpace.TCP);
        resources.add(id::close);
        id.bind(local);
        id.listen(BACKLOG);
    }

    /** Returns the local address and port. After a listen on port 0, this is the port that was picked. */
    public InetSocketAddress localAddress() {
        return Objects.requireNonNull(id.localAddress());
    }

    /**
     * Waits for a client and accepts it, with the options' private data. The endpoint can be used at once.
     *
     * @throws VerbsException with {@code TIMED_OUT} if none comes in time
     * @throws IllegalStateException if the listener is closed, before the call or during it
     */
    public Endpoint accept(Duration timeout) {
        return accept(nextRequest(timeout));
    }

    /** Accepts as {@link #accept} does, but returns null if no client is waiting, or the listener is closed. */
    public @Nullable Endpoint poll() {
        return poll(Duration.ZERO);
    }

    /** Accepts as {@link #accept} does, but returns null if no client comes in time, or once the listener is closed. */
    public @Nullable Endpoint poll(Duration timeout) {
        Endpoint request = takeRequest(new Deadline(id.device(), timeout));
        return request == null ? null : accept(request);
    }

    private Endpoint accept(Endpoint endpoint) {
        try {
            endpoint.accept(options.privateData());
            return endpoint;
        } catch (RuntimeException e) {
            endpoint.close();
            throw e;
        }
    }

    /**
     * Waits for a connection request, and returns its endpoint unanswered. The caller can read the private data and
     * register memory, and must then call {@link Endpoint#accept} or {@link Endpoint#reject}.
     *
     * @throws VerbsException with {@code TIMED_OUT} if none comes in time
     * @throws IllegalStateException if the listener is closed, before the call or during it
     */
    public Endpoint nextRequest(Duration timeout) {
        var deadline = new Deadline(id.device(), timeout);
        Endpoint request = takeRequest(deadline);
        if (request != null) {
            return request;
        }
        int port = localAddress().getPort();
        throw closed
                ? new IllegalStateException("The listener on port " + port + " is closed.")
                : deadline.timedOut("No client connected to port " + port, "");
    }

    /** As {@link #nextRequest}, but returns null if no client is waiting, or the listener is closed. */
    public @Nullable Endpoint pollRequest() {
        return takeRequest(new Deadline(id.device(), Duration.ZERO));
    }

    private @Nullable Endpoint takeRequest(Deadline deadline) {
        for (CmEvent event = takeEvent(deadline); event != null; event = takeEvent(deadline)) {
            if (event.type() == CmEvent.Type.CONNECT_REQUEST) {
                Endpoint endpoint = endpointFor(event);
                if (!endpoint.hasEnded()) {
                    return endpoint;
                }
                // The client cancelled its request while that was in the backlog.
                endpoint.close();
            }
        }
        return null;
    }

    private @Nullable CmEvent takeEvent(Deadline deadline) {
        try {
            return channel.poll(deadline.remaining());
        } catch (IllegalStateException e) {
            if (closed) {
                return null;
            }
            throw e;
        }
    }

    private Endpoint endpointFor(CmEvent request) {
        try {
            return Endpoint.forRequest(request, options);
        } finally {
            if (closed) {
                closeChannel();
            }
        }
    }

    /**
     * Sets the callback that runs when clients are waiting, or removes it with null. It should {@link #poll()} until
     * that returns null. The rules of {@link io.jrxe.verbs.EventChannel#onReady} apply.
     */
    public void onReady(@Nullable Runnable callback) {
        if (!closed) {
            channel.onReady(callback);
        }
    }

    /** Tells whether {@link #close} has been called. */
    public boolean isClosed() {
        return closed;
    }

    /**
     * Frees the port, rejects the requests in the backlog, and ends every call that waits for a client. Endpoints that
     * were already returned stay open.
     */
    @Override
    public void close() {
        closed = true;
        resources.close();
    }

    /** The ID of a request that another thread has just taken still uses the channel. That thread then closes it. */
    private void closeChannel() {
        try {
            channel.close();
        } catch (VerbsException e) {
            if (e.reason() != VerbsException.Reason.BUSY) {
                throw e;
            }
        }
    }

    @Override
    public String toString() {
        InetSocketAddress local = localAddress();
        return "listener on " + local.getHostString() + " port " + local.getPort() + (closed ? ", closed" : "");
    }
}
