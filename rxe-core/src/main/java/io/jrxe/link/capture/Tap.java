package io.jrxe.link.capture;

import io.jrxe.wire.Datagram;

/** Sees each datagram that a link moves, under the device's lock. A sent one has its ICRC, and has not left yet. */
public interface Tap {
    Tap NONE = new Tap() {
        @Override
        public void sent(Datagram datagram) {}

        @Override
        public void received(Datagram datagram) {}
    };

    void sent(Datagram datagram);

    void received(Datagram datagram);

    /** Blocks while too much of what it has seen is unwritten. Called without the lock. */
    default void awaitRoom() {}
}
