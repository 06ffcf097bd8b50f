package io.jrxe.cm;

import io.jrxe.observe.Counter;
import io.jrxe.transport.Context;
import io.jrxe.transport.Sender;
import io.jrxe.wire.Flow;
import io.jrxe.wire.PacketSink;
import io.jrxe.wire.Psn;
import io.jrxe.wire.cm.CmMessage;
import java.util.ArrayDeque;

/** The messages that wait for the connection manager's turn to send. */
final class Mailer extends Sender {
    private static final int MAX_WAITING = 1024;
    private static final int MESSAGES_PER_TURN = 16;

    private record Letter(Flow flow, CmMessage message) {}

    private final ArrayDeque<Letter> waiting = new ArrayDeque<>();
    private final Context context;
    private int psn;

    Mailer(Context context) {
        this.context = context;
    }

    /** Sends what a call or a timer asks for, of which each conversation has a bounded amount. */
    void send(Flow flow, CmMessage message) {
        waiting.addLast(new Letter(flow, message));
        context.turns().request(this);
    }

    /** Sends what a packet asks for, unless a flood has filled the queue. A peer that means it asks again. */
    void reply(Flow flow, CmMessage message) {
        if (waiting.size() < MAX_WAITING) {
            send(flow, message);
        } else {
            context.counters().count(Counter.DROP_CM_BACKLOG);
        }
    }

    @Override
    protected boolean transmit(PacketSink sink) {
        for (int sent = 0; sent < MESSAGES_PER_TURN && !waiting.isEmpty() && sink.hasRoom(); sent++) {
            Letter letter = waiting.removeFirst();
            letter.message.writeTo(sink, letter.flow, psn);
            psn = Psn.add(psn, 1);
        }
        return !waiting.isEmpty();
    }
}
