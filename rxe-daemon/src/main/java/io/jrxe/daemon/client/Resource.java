package io.jrxe.daemon.client;

import io.jrxe.transport.QpStatus;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An object that a process holds on a device, as other processes may see it (Linux: rdma_restrack_entry). */
public sealed interface Resource {
    /** Tells it from the others of its kind. */
    int number();

    Client owner();

    /** Whether it has been given the device's port. A listener on every device has not, nor has a QP in RESET. */
    default boolean hasPort() {
        return true;
    }

    record Context(int number, Client owner) implements Resource {}

    record ProtectionDomain(int number, Client owner, int context, int users) implements Resource {}

    record CompletionQueue(int number, Client owner, int context, int capacity, int users) implements Resource {}

    record Region(int number, Client owner, int pd, int key, long length) implements Resource {}

    /** An SRQ, with the numbers of its QPs in order. */
    record SharedQueue(int number, Client owner, int pd, Supplier<List<Integer>> qps) implements Resource {}

    record QueuePair(int number, Client owner, int pd, boolean hasPort, boolean isWaiting, Supplier<QpStatus> status)
            implements Resource {}

    /** A CM ID. Its QP is 0 until the program has named one. */
    record CmId(
            int number,
            Client owner,
            PortSpace space,
            CmState state,
            boolean hasPort,
            int qp,
            @Nullable InetSocketAddress local,
            @Nullable InetSocketAddress remote)
            implements Resource {}

    /** The ordinals are the values of Linux's {@code enum rdma_cm_state}, which no header exports. */
    enum CmState {
        IDLE,
        ADDR_QUERY,
        ADDR_RESOLVED,
        ROUTE_QUERY,
        ROUTE_RESOLVED,
        CONNECT,
        DISCONNECT,
        ADDR_BOUND,
        LISTEN
    }
}
