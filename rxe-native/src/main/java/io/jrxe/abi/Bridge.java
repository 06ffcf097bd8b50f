package io.jrxe.abi;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.Call;
import io.jrxe.abi.c.CallFrame;
import io.jrxe.abi.c.CallTrace;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.WouldBlockException;
import io.jrxe.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** The single upcall through which every C call enters Java. */
final class Bridge {
    private Bridge() {}

    /** Called through JNI by {@code jvm.c}. Returns the address of a C function that runs {@link #call}. */
    @SuppressWarnings("restricted")
    static long start(long wrappers) throws ReflectiveOperationException {
        Call.setWrapperTable(wrappers);
        FunctionDescriptor signature = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG);
        MethodHandle target = MethodHandles.lookup().findStatic(Bridge.class, "call", signature.toMethodType());
        return Linker.nativeLinker()
                .upcallStub(target, signature, Arena.global())
                .address();
    }

    /** Never throws, because an exception that leaves an upcall ends the process. */
    static long call(long frame) {
        Call call = Call.of(frame);
        try {
            long result = Dispatcher.dispatch(call, frame);
            if (CallTrace.ENABLED) {
                CallTrace.returned(call, frame, result);
            }
            return result;
        } catch (WouldBlockException wouldBlock) {
            CallFrame.ERROR.set(frame, CallFrame.MUST_WAIT);
            if (CallTrace.ENABLED) {
                CallTrace.waits(call, frame, wouldBlock);
            }
            return wouldBlock.descriptor();
        } catch (Throwable thrown) {
            fail(call, frame, thrown);
            return 0;
        }
    }

    private static void fail(Call call, long frame, Throwable thrown) {
        int errno = ErrnoException.errnoOf(thrown);
        CallFrame.ERROR.set(frame, errno);
        if (errno == C.EIO && !(thrown instanceof VerbsException)) {
            System.err.println("jrxe: " + call.cName() + " failed through a fault in jrxe. Please report this:");
            thrown.printStackTrace(System.err);
        } else if (CallTrace.ENABLED) {
            CallTrace.failed(call, frame, thrown);
        }
    }
}
