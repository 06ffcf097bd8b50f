package io.jrxe.transport;

import io.jrxe.memory.Pd;
import io.jrxe.observe.Cause;
import io.jrxe.queue.Cq;
import io.jrxe.queue.ReceiveQueue;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.QpSpec;
import java.util.function.BiConsumer;

/**
 * What a QP is created with: the objects that its {@link QpSpec} names.
 *
 * @param receives the QP's own receive queue, or the SRQ if the spec names one
 */
public record QpInit(
        QpSpec spec,
        Pd pd,
        Cq sendCq,
        Cq receiveCq,
        ReceiveQueue receives,
        BiConsumer<AsyncEvent.Type, Cause> asyncEvents) {}
