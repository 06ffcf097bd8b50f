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

/** A port on which connections are accepted, from {@link Endpoint#listen}. */
public final class Listener implements AutoCloseable {
    private static final int BACKLOG = 128;

    private final OwnedResources resources;
    private final EndpointOptions options;
    private final CmChannel channel;
    private final CmId id;

    Listener(OwnedResources resources, Device device, InetSocketAddress local, EndpointOptions options) {
        this.resources = resources;
        this.options = options;
        channel = device.createCmChannel();
        resources.add(channel::close);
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
     */
    public Endpoint accept(Duration timeout) {
        Endpoint endpoint = nextRequest(timeout);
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
     */
    public Endpoint nextRequest(Duration timeout) {
        var deadline = new Deadline(id.device(), timeout);
        while (true) {
            CmEvent event = channel.poll(deadline.remaining());
            if (event == null) {
                throw deadline.timedOut(
                        "No client connected to port " + localAddress().getPort(), "");
            }
            if (event.type() == CmEvent.Type.CONNECT_REQUEST) {
                Endpoint endpoint = Endpoint.forRequest(event, options);
                if (!endpoint.hasEnded()) {
                    return endpoint;
                }
                // The client cancelled its request while that was in the backlog.
                endpoint.close();
            }
        }
    }

    /** Frees the port and rejects the requests in the backlog. Endpoints that were already returned stay open. */
    @Override
    public void close() {
        resources.close();
    }
}
