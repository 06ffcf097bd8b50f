package io.jrxe.workload;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.WorkRequest;
import java.util.BitSet;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Numbers the fuzzer's work requests. Each may complete at most once, and one whose post was refused must not. */
final class PostLedger {
    private final BitSet refused = new BitSet();
    private final BitSet completed = new BitSet();
    private final BitSet persistentFlushes = new BitSet();
    private int nextId;

    /** Gives the requests their IDs, and runs {@code post}, which posts all of them or none. */
    void post(List<? extends WorkRequest<?>> requests, BooleanSupplier post) {
        int firstId = nextId;
        for (WorkRequest<?> request : requests) {
            persistentFlushes.set(nextId, request instanceof SendRequest send && isPersistentFlush(send));
            request.id(nextId++);
        }
        try {
            if (!post.getAsBoolean()) {
                refused.set(firstId, firstId + requests.size());
            }
        } catch (IllegalArgumentException | IllegalStateException | VerbsException | NullPointerException e) {
            refused.set(firstId, firstId + requests.size());
            throw e;
        }
    }

    private static boolean isPersistentFlush(SendRequest request) {
        return request.operation() == Operation.FLUSH
                && (request.operand() > 0 || request.flushesRegion())
                && request.access().contains(Access.FLUSH_PERSISTENT);
    }

    boolean isPersistentFlush(WorkCompletion completion) {
        return persistentFlushes.get((int) completion.id());
    }

    void onCompletion(WorkCompletion completion) {
        long id = completion.id();
        Check.that(id >= 0 && id < nextId, "A request that was never posted completed: %s", completion);
        Check.that(!refused.get((int) id), "A request completed, though its post was refused: %s", completion);
        Check.that(!completed.get((int) id), "A request completed twice: %s", completion);
        completed.set((int) id);
    }
}
