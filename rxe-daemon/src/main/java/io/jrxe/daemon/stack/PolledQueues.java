package io.jrxe.daemon.stack;

import io.jrxe.runtime.Backoff;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The send queues that the daemon reads by itself while it is awake. Their doorbells stay rung meanwhile, so their
 * programs post without a system call.
 */
public final class PolledQueues {
    /** Every iteration looks at each queue. Further ones keep their doorbells. */
    private static final int MAX_QUEUES = 64;

    /** A queue that other work keeps the daemon awake for gets its doorbell back after this many empty polls. */
    private static final int MAX_EMPTY_POLLS = 64;

    /** About what it costs a program to wake the daemon on another core. */
    static final long SPIN_NANOS = 20_000;

    /** A send queue in a program's memory. */
    public interface Queue {
        boolean hasNewPosts();

        void takeNewPosts();

        /** Lets the program ring the doorbell again, and takes what it has posted without. */
        void stopPolling();
    }

    private final List<Queue> queues = new ArrayList<>();
    private final int[] emptyPolls = new int[MAX_QUEUES];
    private final Backoff spins = new Backoff();
    private @Nullable Queue lastPosted;

    /** Whether the last two posts came from one queue. In a ping-pong they do not, and its programs need the cores. */
    private boolean isStream;

    /** Returns false if there is no room for the queue. */
    public boolean add(Queue queue) {
        onPosted(queue);
        if (queues.contains(queue)) {
            return true;
        }
        if (queues.size() == MAX_QUEUES) {
            return false;
        }
        emptyPolls[queues.size()] = 0;
        queues.add(queue);
        return true;
    }

    private void onPosted(Queue queue) {
        isStream = queue.equals(lastPosted);
        lastPosted = queue;
    }

    public void remove(Queue queue) {
        lastPosted = null;
        int index = queues.indexOf(queue);
        if (index >= 0) {
            removeAt(index);
        }
    }

    private Queue removeAt(int index) {
        System.arraycopy(emptyPolls, index + 1, emptyPolls, index, queues.size() - index - 1);
        return queues.remove(index);
    }

    boolean isEmpty() {
        return queues.isEmpty();
    }

    boolean hasNewPosts() {
        for (int i = 0; i < queues.size(); i++) {
            if (queues.get(i).hasNewPosts()) {
                return true;
            }
        }
        return false;
    }

    /**
     * Waits briefly for the next post of a stream, and returns whether it has come. Otherwise a daemon that is faster
     * than the program would sleep after each post, and cost the program a system call for each.
     */
    boolean spinsForPost(LongSupplier clock) {
        if (queues.isEmpty() || !isStream || !spins.allows()) {
            return false;
        }
        long until = clock.getAsLong() + SPIN_NANOS;
        boolean hasCome;
        do {
            Thread.onSpinWait();
            hasCome = hasNewPosts();
        } while (!hasCome && clock.getAsLong() < until);
        spins.onTried(hasCome);
        return hasCome;
    }

    /** Takes what has been posted to each queue. For use on the stack. */
    public void poll() {
        for (int i = queues.size() - 1; i >= 0; i--) {
            if (queues.get(i).hasNewPosts()) {
                emptyPolls[i] = 0;
                onPosted(queues.get(i));
                queues.get(i).takeNewPosts();
            } else if (++emptyPolls[i] == MAX_EMPTY_POLLS) {
                removeAt(i).stopPolling();
            }
        }
    }

    /** Gives every queue its doorbell back. For use on the stack. */
    void stopPolling() {
        while (!queues.isEmpty()) {
            queues.removeLast().stopPolling();
        }
    }
}
