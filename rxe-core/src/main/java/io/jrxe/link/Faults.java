package io.jrxe.link;

import io.jrxe.port.TxQueue;
import io.jrxe.time.Timers;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.PacketSink;

/** The faults that one device injects. Called under the device's lock. */
public interface Faults {
    Faults NONE = new Faults() {
        @Override
        public PacketSink around(TxQueue txQueue, Timers timers) {
            return txQueue;
        }

        @Override
        public void beforeCreate(String what) {}

        @Override
        public void beforePost() {}
    };

    /** The sink that the engine writes to in place of the send queue. Timer actions may add to that queue too. */
    PacketSink around(TxQueue txQueue, Timers timers);

    /** Throws a {@link VerbsException} if this call, which creates a "QP" or the like, is to fail. */
    void beforeCreate(String what);

    /** Throws a {@link VerbsException} if this post is to fail. */
    void beforePost();
}
