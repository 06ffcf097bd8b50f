package io.jrxe.port;

import io.jrxe.wire.PacketSink;
import java.util.ArrayDeque;

/** The senders that have work, served round robin so that none starves. */
public final class TxScheduler {
    private final ArrayDeque<TxSource> waiting = new ArrayDeque<>();

    /** Gives the sender a turn, unless it is already waiting for one. */
    public void schedule(TxSource source) {
        if (!source.scheduled) {
            source.scheduled = true;
            waiting.addLast(source);
        }
    }

    public boolean hasWork() {
        return !waiting.isEmpty();
    }

    /** Serves senders until the sink is full or {@code maxTurns} have been taken. */
    public void run(PacketSink sink, int maxBursts) {
        for (int burst = 0; burst < maxBursts && hasWork() && sink.hasRoom(); burst++) {
            TxSource source = waiting.removeFirst();
            source.scheduled = false;
            if (source.transmit(sink)) {
                schedule(source);
            }
        }
    }
}
