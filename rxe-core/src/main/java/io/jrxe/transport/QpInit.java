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
 * @param receives its own queue, or a shared one if the spec names that
 */
public record QpInit(
        QpSpec spec,
        Pd pd,
        Cq sendCq,
        Cq receiveCq,
        ReceiveQueue receives,
        BiConsumer<AsyncEvent.Type, Cause> asyncEvents) {}
