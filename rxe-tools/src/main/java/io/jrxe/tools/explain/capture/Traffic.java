package io.jrxe.tools.explain.capture;

import io.jrxe.verbs.Gid;

/** Receives what a capture holds, in the order of its frames. */
public interface Traffic {
    void onRoce(Sighting sighting);

    default void onBounce(Bounce bounce) {}

    /** Any other IP packet, which shows that its source is alive. */
    default void onOther(Moment at, Gid source, Gid destination) {}
}
