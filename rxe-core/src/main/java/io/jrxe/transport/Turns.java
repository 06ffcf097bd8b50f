package io.jrxe.transport;

import io.jrxe.wire.PacketSink;
import java.util.ArrayDeque;

/** The senders that have work, served round robin so that none starves. */
public final class Turns {
    private final ArrayDeque<Sender> waiting = new ArrayDeque<>();

    /** Gives the sender a turn, unless it is already waiting for one. */
    public void request(Sender sender) {
        if (!sender.awaitingTurn) {
            sender.awaitingTurn = true;
            waiting.addLast(sender);
        }
    }

    public boolean hasWork() {
        return !waiting.isEmpty();
    }

    /** Serves senders until the sink is full or {@code maxTurns} have been taken. */
    public void run(PacketSink sink, int maxTurns) {
        for (int turn = 0; turn < maxTurns && hasWork() && sink.hasRoom(); turn++) {
            Sender sender = waiting.removeFirst();
            sender.awaitingTurn = false;
            if (sender.transmit(sink)) {
                request(sender);
            }
        }
    }
}
