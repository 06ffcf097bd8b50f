package io.jrxe.tools.capture;

import io.jrxe.verbs.Gid;

/** Receives a capture's packets, in frame order. */
public interface CaptureListener {
    void onRoce(CapturedPacket captured);

    default void onIcmpError(IcmpError icmpError) {}

    /** Any other IP packet, which shows that its source is alive. */
    default void onOther(FrameTime at, Gid source, Gid destination) {}
}
