package io.jrxe.abi.cm;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.LibcFunction;
import io.jrxe.abi.c.Memory;
import io.jrxe.abi.c.Posix;
import io.jrxe.abi.c.Rdma;
import java.util.List;

/** {@code rdma_getaddrinfo}. A result is one allocation: the struct, followed by its two addresses. */
public final class RdmaAddrinfo {
    private static final int SOURCE = Rdma.Addrinfo.BYTES;
    private static final int DESTINATION = SOURCE + Posix.SockaddrIn6.BYTES;
    private static final int BYTES = DESTINATION + Posix.SockaddrIn6.BYTES;

    private RdmaAddrinfo() {}

    /** Returns 0, or the error code of {@code getaddrinfo}. */
    public static int get(long node, long service, long hints, long out) {
        Memory.checked(out);
        if (node == 0 && service == 0 && hints == 0) {
            throw ErrnoException.invalid("rdma_getaddrinfo needs a node, a service or hints.");
        }
        long info = Memory.allocate(BYTES);
        int status = -1;
        try {
            if (hints != 0) {
                copyHints(hints, info);
            }
            status = node == 0 && service == 0 ? 0 : lookUp(node, service, info);
        } finally {
            if (status == 0) {
                Field.LONG.set(out, info);
            } else {
                Memory.free(info);
            }
        }
        return status;
    }

    private static void copyHints(long hints, long info) {
        for (Field.I32 field : List.of(
                Rdma.Addrinfo.AI_FLAGS,
                Rdma.Addrinfo.AI_FAMILY,
                Rdma.Addrinfo.AI_QP_TYPE,
                Rdma.Addrinfo.AI_PORT_SPACE)) {
            field.set(info, field.get(hints));
        }
        if (Rdma.Addrinfo.AI_SRC_LEN.get(hints) != 0) {
            setAddress(info, true, Rdma.Addrinfo.AI_SRC_ADDR.get(hints));
        }
        if (Rdma.Addrinfo.AI_DST_LEN.get(hints) != 0) {
            setAddress(info, false, Rdma.Addrinfo.AI_DST_ADDR.get(hints));
        }
    }

    private static int lookUp(long node, long service, long info) {
        int flags = Rdma.Addrinfo.AI_FLAGS.get(info);
        boolean passive = (flags & C.RAI_PASSIVE) != 0;
        inferQpTypeAndPortSpace(info);
        long query = Memory.allocate(Posix.Addrinfo.BYTES + Long.BYTES);
        long resultOut = query + Posix.Addrinfo.BYTES;
        Posix.Addrinfo.AI_FLAGS.set(
                query, (passive ? C.AI_PASSIVE : 0) | ((flags & C.RAI_NUMERICHOST) != 0 ? C.AI_NUMERICHOST : 0));
        Posix.Addrinfo.AI_FAMILY.set(query, Rdma.Addrinfo.AI_FAMILY.get(info));
        Posix.Addrinfo.AI_SOCKTYPE.set(query, isDatagram(info) ? C.SOCK_DGRAM : C.SOCK_STREAM);
        int status = (int) LibcFunction.GETADDRINFO.call(node, service, query, resultOut);
        long result = Field.LONG.get(resultOut);
        Memory.free(query);
        if (status == 0) {
            setAddress(info, passive, Posix.Addrinfo.AI_ADDR.get(result));
            Rdma.Addrinfo.AI_FAMILY.set(info, Posix.Addrinfo.AI_FAMILY.get(result));
            LibcFunction.FREEADDRINFO.call(result);
        }
        return status;
    }

    /** The type of queue pair and the port space each imply the other. */
    private static void inferQpTypeAndPortSpace(long info) {
        boolean datagram = isDatagram(info);
        if (Rdma.Addrinfo.AI_QP_TYPE.get(info) == 0) {
            Rdma.Addrinfo.AI_QP_TYPE.set(info, datagram ? C.IBV_QPT_UD : C.IBV_QPT_RC);
        }
        if (Rdma.Addrinfo.AI_PORT_SPACE.get(info) == 0) {
            Rdma.Addrinfo.AI_PORT_SPACE.set(info, datagram ? C.RDMA_PS_UDP : C.RDMA_PS_TCP);
        }
    }

    private static boolean isDatagram(long info) {
        return Rdma.Addrinfo.AI_QP_TYPE.get(info) == C.IBV_QPT_UD
                || Rdma.Addrinfo.AI_PORT_SPACE.get(info) == C.RDMA_PS_UDP;
    }

    private static void setAddress(long info, boolean isSource, long address) {
        if (!RdmaCmSockaddr.isAbsent(address)) {
            int bytes = RdmaCmSockaddr.bytes(address);
            long copy = info + (isSource ? SOURCE : DESTINATION);
            Memory.copy(address, copy, bytes);
            (isSource ? Rdma.Addrinfo.AI_SRC_ADDR : Rdma.Addrinfo.AI_DST_ADDR).set(info, copy);
            (isSource ? Rdma.Addrinfo.AI_SRC_LEN : Rdma.Addrinfo.AI_DST_LEN).set(info, bytes);
        }
    }

    /** Frees a whole list. A result has only one entry, but programs chain results themselves. */
    public static void free(long list) {
        for (long info = list; info != 0; ) {
            long next = Rdma.Addrinfo.AI_NEXT.get(info);
            Memory.free(info);
            info = next;
        }
    }
}
