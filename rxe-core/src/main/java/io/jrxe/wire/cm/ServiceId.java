package io.jrxe.wire.cm;

import io.jrxe.verbs.cm.PortSpace;
import org.jspecify.annotations.Nullable;

/**
 * The service that a request asks for. Under {@code rdma_cm} it is a port space and a port
 * (Linux: rdma_get_service_id). Other services use the whole number.
 */
public record ServiceId(long value) {
    private static final long TCP = 0x0106;
    private static final long UDP = 0x0111;

    public static ServiceId of(PortSpace space, int port) {
        return new ServiceId(((space == PortSpace.TCP ? TCP : UDP) << 16) | port);
    }

    /** The port space, or null if it is neither of ours. */
    public @Nullable PortSpace space() {
        if (value >>> 16 == TCP) {
            return PortSpace.TCP;
        }
        return value >>> 16 == UDP ? PortSpace.UDP : null;
    }

    public int port() {
        return (int) value & 0xFFFF;
    }

    @Override
    public String toString() {
        return space() == null ? "service 0x%016x".formatted(value) : "port " + port();
    }
}
