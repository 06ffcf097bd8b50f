package io.jrxe.transport;

import io.jrxe.memory.Pd;
import io.jrxe.observe.Cause;
import io.jrxe.queue.Cq;
import io.jrxe.queue.ReceiveQueue;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.QpSpec;

/**
 * What a QP is made of.
 *
 * @param receives its own queue, or a shared one if the spec names that
 */
public record QpInit(QpSpec spec, Pd pd, Cq sendCq, Cq receiveCq, ReceiveQueue receives, Listener listener) {
    /** Who is told what happens to the QP. */
    public interface Listener {
        void onEvent(AsyncEvent.Type type, Cause cause);

        /** The first packet since RESET has reached it. */
        void onFirstPacket();
    }
}
