package io.jrxe.daemon.stack;

import java.util.ArrayList;
import java.util.List;

/**
 * The send queues that the daemon reads by itself while it is awake. Their doorbells stay rung meanwhile, so their
 * programs post without a system call.
 */
public final class PolledQueues {
    /** Every iteration looks at each queue. Further ones keep their doorbells. */
    private static final int MAX_QUEUES = 64;

    /** A queue that other work keeps the daemon awake for gets its doorbell back after this many empty polls. */
    private static final int MAX_EMPTY_POLLS = 64;

    /** A send queue in a program's memory. */
    public interface Queue {
        boolean hasNewPosts();

        void takePosts();

        /** Lets the program ring the doorbell again, and takes what it has posted without. */
        void stopPolling();
    }

    private final List<Queue> queues = new ArrayList<>();
    private final int[] emptyPolls = new int[MAX_QUEUES];

    /** Returns false if there is no room for the queue. */
    public boolean add(Queue queue) {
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

    public void remove(Queue queue) {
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

    /** Takes what has been posted to each queue. For use on the stack. */
    public void poll() {
        for (int i = queues.size() - 1; i >= 0; i--) {
            if (queues.get(i).hasNewPosts()) {
                emptyPolls[i] = 0;
                queues.get(i).takePosts();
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
