package io.jrxe.transport;

import io.jrxe.memory.Pd;
import io.jrxe.observe.Cause;
import io.jrxe.observe.Counters;
import io.jrxe.queue.Cq;
import io.jrxe.queue.ReceiveQueue;
import io.jrxe.transport.context.QpCaps;
import io.jrxe.verbs.AsyncEvent;
import java.util.function.BiConsumer;

/**
 * What a QP is created with.
 *
 * @param receives the QP's own receive queue, or its SRQ
 * @param onSendRetired called as each send request leaves the send queue, before its completion is stored
 * @param owner the {@link Flow#owner} of its packets
 * @param counters those of its device, to which it adds
 */
public record QpInit(
        QpCaps caps,
        Pd pd,
        Cq sendCq,
        Cq receiveCq,
        ReceiveQueue receives,
        BiConsumer<AsyncEvent.Type, Cause> asyncEvents,
        Runnable onSendRetired,
        int owner,
        Counters counters) {}
