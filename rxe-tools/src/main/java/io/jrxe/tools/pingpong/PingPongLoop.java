package io.jrxe.tools.pingpong;

import io.jrxe.tools.cli.ToolException;
import io.jrxe.tools.twin.Poller;
import io.jrxe.tools.twin.TestLoop;
import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import java.util.List;

/** The send and receive loop. A queue pair sends again once its last send has completed and a message has arrived. */
final class PingPongLoop implements TestLoop {
    static final int RECEIVE_ID = 1;
    static final int SEND_ID = 2;

    private final Poller poller;
    private final List<QueuePair> qps;
    private final SendRequest message;
    private final Runnable postReceive;
    private final int iterations;
    private final int[] qpNumbers;
    /** For each QP, a bit mask of the work request IDs that it waits for. */
    private final int[] awaited;

    private int posted;
    private int sent;
    private int received;

    /** {@code iterations} counts the messages of all queue pairs together. */
    PingPongLoop(Poller poller, List<QueuePair> qps, SendRequest message, Runnable postReceive, int iterations) {
        this.poller = poller;
        this.qps = qps;
        this.message = message.id(SEND_ID).signaled(true);
        this.postReceive = postReceive;
        this.iterations = iterations;
        qpNumbers = qps.stream().mapToInt(QueuePair::number).toArray();
        awaited = new int[qps.size()];
    }

    /** Sends the client's first message on each queue pair. */
    void postFirstSends() {
        for (int i = 0; i < qps.size(); i++) {
            send(i);
        }
    }

    @Override
    public boolean step() {
        CompletionBatch batch = poller.poll();
        for (int i = 0; i < batch.size() && !finished(); i++) {
            onCompletion(batch.get(i));
        }
        return batch.size() > 0;
    }

    private void onCompletion(WorkCompletion completion) {
        if (!completion.succeeded()) {
            throw new ToolException("Failed status %s (%d) for wr_id %d%n%s"
                    .formatted(
                            completion.status().description(),
                            completion.status().code(),
                            completion.id(),
                            completion.explain()));
        }
        if (completion.id() == SEND_ID) {
            sent++;
        } else {
            received++;
            postReceive.run();
        }
        int index = 0;
        while (qpNumbers[index] != completion.qpNumber()) {
            index++;
        }
        awaited[index] &= ~(int) completion.id();
        if (awaited[index] == 0) {
            send(index);
        }
    }

    private void send(int index) {
        if (posted < iterations) {
            posted++;
            awaited[index] = RECEIVE_ID | SEND_ID;
            qps.get(index).postSend(message);
        }
    }

    @Override
    public boolean finished() {
        return sent >= iterations && received >= iterations;
    }
}
