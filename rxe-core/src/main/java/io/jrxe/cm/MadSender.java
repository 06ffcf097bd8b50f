package io.jrxe.cm;

import io.jrxe.observe.Counter;
import io.jrxe.port.TxSource;
import io.jrxe.transport.EngineServices;
import io.jrxe.wire.Flow;
import io.jrxe.wire.PacketSink;
import io.jrxe.wire.Psn;
import io.jrxe.wire.cm.CmMessage;
import java.util.ArrayDeque;

/** The messages that wait for the connection manager's turn to send. */
final class MadSender extends TxSource {
    private static final int MAX_WAITING = 1024;
    private static final int MADS_PER_BURST = 16;

    private record QueuedMad(Flow flow, CmMessage message) {}

    private final ArrayDeque<QueuedMad> waiting = new ArrayDeque<>();
    private final EngineServices services;
    private int psn;

    MadSender(EngineServices services) {
        this.services = services;
    }

    /** Sends what a call or a timer asks for, of which each conversation has a bounded amount. */
    void send(Flow flow, CmMessage message) {
        waiting.addLast(new QueuedMad(flow, message));
        services.scheduler().schedule(this);
    }

    /** Sends what a packet asks for, unless a flood has filled the queue. A peer that means it asks again. */
    void reply(Flow flow, CmMessage message) {
        if (waiting.size() < MAX_WAITING) {
            send(flow, message);
        } else {
            services.counters().count(Counter.DROP_CM_BACKLOG);
        }
    }

    @Override
    protected boolean transmit(PacketSink sink) {
        for (int sent = 0; sent < MADS_PER_BURST && !waiting.isEmpty() && sink.hasRoom(); sent++) {
            QueuedMad mad = waiting.removeFirst();
            mad.message.writeTo(sink, mad.flow, psn);
            psn = Psn.add(psn, 1);
        }
        return !waiting.isEmpty();
    }
}
