package io.jrxe.workload;

import io.jrxe.verbs.CompletionQueue;
import java.util.HashSet;
import java.util.Set;

/**
 * Throws from callbacks on purpose. A simulation may rethrow that from whichever call ran the callback, and the call's
 * own result is then lost. So a callback throws only inside a call that has declared that it can do without its result.
 */
final class CallbackFailures {
    private boolean tolerated;
    /** The CQs whose callbacks were queued behind one that threw, and have yet to run. */
    private final Set<CompletionQueue> pendingCallbacks = new HashSet<>();

    private static final class InjectedException extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    private static final class InjectedError extends Error {
        private static final long serialVersionUID = 1L;
    }

    /** Runs a call during which callbacks may throw. Returns false if it ended with what one of them threw. */
    boolean runTolerating(Runnable call) {
        int pendingBefore = pendingCallbacks.size();
        try {
            run(call, /* tolerate= */ true);
            return true;
        } catch (InjectedException | InjectedError | AssertionError e) {
            if (e instanceof AssertionError && !(e.getCause() instanceof InjectedException)) {
                throw e;
            }
            Check.that(
                    pendingCallbacks.size() <= pendingBefore,
                    "A callback threw, and the callback that was queued behind it did not run.");
            return false;
        }
    }

    /** Runs a call during which no callback throws, even inside {@link #runTolerating}. */
    void runSuppressing(Runnable call) {
        run(call, /* tolerate= */ false);
    }

    private void run(Runnable call, boolean tolerate) {
        boolean before = tolerated;
        tolerated = tolerate;
        try {
            call.run();
        } finally {
            tolerated = before;
        }
    }

    /** Whether a callback is queued behind one that threw. Closing its device would cancel it. */
    boolean hasPendingCallback() {
        return !pendingCallbacks.isEmpty();
    }

    boolean isTolerated() {
        return tolerated;
    }

    /**
     * Queues another callback of the same device, which must still run, and throws.
     *
     * @param nonEmptyCq a CQ of the device whose callback this is
     */
    void throwFromCallback(CompletionQueue nonEmptyCq, boolean asError) {
        pendingCallbacks.add(nonEmptyCq);
        nonEmptyCq.onReady(() -> pendingCallbacks.remove(nonEmptyCq));
        if (asError) {
            throw new InjectedError();
        }
        throw new InjectedException();
    }
}
