package io.jrxe.cm;

import io.jrxe.observe.Drop;
import io.jrxe.port.Port;
import io.jrxe.transport.EngineServices;
import io.jrxe.transport.path.SlowPeer;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Flow;
import io.jrxe.wire.PacketSink;
import io.jrxe.wire.Psn;
import io.jrxe.wire.cm.CmMessage;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** The send queue of QP 1: the CM messages that wait for room in their port. */
final class MadSender {
    private static final int MAX_REPLIES_PER_PORT = 1024;
    private static final int MADS_PER_BURST = 16;

    private record QueuedMad(Flow flow, CmMessage message) {}

    final MadCounters counters = new MadCounters();

    final DreqPacer dreqs;
    final Function<Gid, SlowPeer> newSlowPeer;

    private final Map<Port, PortQueue> queues = new HashMap<>();
    private final EngineServices services;
    private int psn;

    MadSender(EngineServices services, Function<Gid, SlowPeer> newSlowPeer) {
        this.newSlowPeer = newSlowPeer;
        this.services = services;
        this.dreqs = new DreqPacer(services.timers(), this::enqueue);
    }

    /** Queues a message for a call or a timer. It needs no limit, because each exchange sends only a few. */
    void send(Flow flow, CmMessage message) {
        if (message.kind() == CmMessage.Kind.DREQ) {
            dreqs.send(flow, message);
        } else {
            enqueue(flow, message);
        }
    }

    private void enqueue(Flow flow, CmMessage message) {
        PortQueue queue = queueFor(flow);
        queue.mads.addLast(new QueuedMad(flow, message));
        queue.schedule();
    }

    /** Queues the response to a received message, unless a flood has filled the queue. A real peer resends. */
    void reply(Flow flow, CmMessage message) {
        if (queueFor(flow).mads.size() < MAX_REPLIES_PER_PORT) {
            send(flow, message);
        } else if (services.drops().count(Drop.CM_FLOOD)) {
            services.drops().report(Drop.CM_FLOOD, "a CM message from " + flow.destination());
        }
    }

    private PortQueue queueFor(Flow flow) {
        return queues.computeIfAbsent(services.ports().portFor(flow), PortQueue::new);
    }

    private final class PortQueue extends Port.Source {
        private final Port port;
        private final ArrayDeque<QueuedMad> mads = new ArrayDeque<>();

        PortQueue(Port port) {
            this.port = port;
        }

        @Override
        protected Port nextPort() {
            return port;
        }

        @Override
        protected boolean transmit(PacketSink sink) {
            for (int sent = 0; sent < MADS_PER_BURST && !mads.isEmpty() && sink.hasRoom(); sent++) {
                QueuedMad mad = mads.removeFirst();
                mad.message.writeTo(sink, mad.flow, psn);
                counters.count(MadCounters.Group.TX_MSGS, mad.message);
                psn = Psn.add(psn, 1);
            }
            if (mads.isEmpty()) {
                // The port may be dropped later.
                queues.remove(port);
            }
            return !mads.isEmpty();
        }
    }
}
