package io.jrxe.daemon;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Arrays;
import java.util.Collections;
import java.util.Random;

/**
 * A program that calls libibverbs itself, as a Java binding does. It WRITEs through a QP that is connected to itself.
 * The offsets are those of {@code verbs.h} on 64-bit Linux.
 */
@SuppressWarnings("restricted")
final class VerbsCaller {
    static final int BYTES = 100_000;

    private static final int PORT = 1;
    private static final int LOCAL_AND_REMOTE_WRITE = 3;
    private static final Arena ARENA = Arena.global();
    private static final SymbolLookup LIBRARY = SymbolLookup.libraryLookup("libibverbs.so.1", ARENA);

    private VerbsCaller() {}

    static void main() throws Throwable {
        byte[] message = new byte[BYTES];
        new Random(1).nextBytes(message);
        MemorySegment buffer = ARENA.allocate(2 * BYTES).copyFrom(MemorySegment.ofArray(message));
        MemorySegment context =
                create("ibv_open_device", create("ibv_get_device_list", 0).get(JAVA_LONG, 0));
        MemorySegment pd = create("ibv_alloc_pd", context.address());
        MemorySegment mr = create("ibv_reg_mr", pd.address(), buffer.address(), 2 * BYTES, LOCAL_AND_REMOTE_WRITE);
        MemorySegment cq = create("ibv_create_cq", context.address(), 1, 0, 0, 0);
        MemorySegment qp = createQp(pd, cq);
        connectToItself(context, qp);

        postWrite(context, qp, mr, buffer.address(), buffer.address() + BYTES);
        awaitSuccess(context, cq);

        System.out.println(Arrays.equals(buffer.asSlice(BYTES).toArray(JAVA_BYTE), message) ? "done" : "wrong data");
    }

    private static MemorySegment createQp(MemorySegment pd, MemorySegment cq) throws Throwable {
        MemorySegment init = ARENA.allocate(64, 8);
        init.set(JAVA_LONG, 8, cq.address()); // send_cq
        init.set(JAVA_LONG, 16, cq.address()); // recv_cq
        init.set(JAVA_INT, 32, 1); // cap.max_send_wr
        init.set(JAVA_INT, 40, 1); // cap.max_send_sge
        init.set(JAVA_INT, 52, 2); // qp_type: RC
        init.set(JAVA_INT, 56, 1); // sq_sig_all
        return create("ibv_create_qp", pd.address(), init.address());
    }

    private static void connectToItself(MemorySegment context, MemorySegment qp) throws Throwable {
        MemorySegment attributes = ARENA.allocate(144, 8);
        attributes.set(JAVA_INT, 8, 3); // path_mtu: 1024
        attributes.set(JAVA_INT, 28, qp.get(JAVA_INT, 52)); // dest_qp_num
        attributes.set(JAVA_INT, 32, LOCAL_AND_REMOTE_WRITE); // qp_access_flags
        succeed(LIBRARY.findOrThrow("ibv_query_gid"), context.address(), PORT, 0, attributes.address() + 56);
        attributes.set(JAVA_BYTE, 85, (byte) 1); // ah_attr.is_global
        attributes.set(JAVA_BYTE, 86, (byte) PORT); // ah_attr.port_num
        attributes.set(JAVA_BYTE, 129, (byte) PORT); // port_num
        int[] requiredMasksOfInitRtrAndRts = {0x39, 0x129181, 0x12E01};
        for (int state = 1; state <= 3; state++) {
            attributes.set(JAVA_INT, 0, state);
            int mask = requiredMasksOfInitRtrAndRts[state - 1];
            succeed(LIBRARY.findOrThrow("ibv_modify_qp"), qp.address(), attributes.address(), mask);
        }
    }

    private static void postWrite(MemorySegment context, MemorySegment qp, MemorySegment mr, long from, long to)
            throws Throwable {
        MemorySegment sge = ARENA.allocate(16, 8);
        sge.set(JAVA_LONG, 0, from);
        sge.set(JAVA_INT, 8, BYTES);
        sge.set(JAVA_INT, 12, mr.get(JAVA_INT, 36)); // lkey
        MemorySegment request = ARENA.allocate(128, 8);
        request.set(JAVA_LONG, 16, sge.address()); // sg_list
        request.set(JAVA_INT, 24, 1); // num_sge
        request.set(JAVA_LONG, 40, to); // wr.rdma.remote_addr
        request.set(JAVA_INT, 48, mr.get(JAVA_INT, 40)); // wr.rdma.rkey
        MemorySegment postSend = operation(context, 25);
        succeed(
                postSend,
                qp.address(),
                request.address(),
                ARENA.allocate(JAVA_LONG).address());
    }

    private static void awaitSuccess(MemorySegment context, MemorySegment cq) throws Throwable {
        MemorySegment completion = ARENA.allocate(48, 8);
        MemorySegment pollCq = operation(context, 11);
        while ((int) call(pollCq, cq.address(), 1, completion.address()) == 0) {
            Thread.onSpinWait();
        }
        check(completion.get(JAVA_INT, 8) == 0, "The WRITE");
    }

    /** The data path is inline in the header, and calls through the context's table of operations. */
    private static MemorySegment operation(MemorySegment context, int index) {
        return MemorySegment.ofAddress(context.getAtIndex(JAVA_LONG, 1 + index));
    }

    private static MemorySegment create(String function, long... arguments) throws Throwable {
        long object = call(LIBRARY.findOrThrow(function), arguments);
        check(object != 0, function);
        return MemorySegment.ofAddress(object).reinterpret(Integer.MAX_VALUE);
    }

    private static void succeed(MemorySegment function, long... arguments) throws Throwable {
        check((int) call(function, arguments) == 0, "A verb");
    }

    /** Every argument and result fits a register, so one signature serves. */
    private static long call(MemorySegment function, long... arguments) throws Throwable {
        var layouts = Collections.nCopies(arguments.length, JAVA_LONG).toArray(MemoryLayout[]::new);
        return (long) Linker.nativeLinker()
                .downcallHandle(function, FunctionDescriptor.of(JAVA_LONG, layouts))
                .invokeWithArguments(Arrays.stream(arguments).boxed().toList());
    }

    private static void check(boolean succeeded, String what) {
        if (!succeeded) {
            throw new AssertionError(what + " failed.");
        }
    }
}
