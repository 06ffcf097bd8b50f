package io.jrxe.verbs.internal;

import io.jrxe.verbs.ProtectionDomain;

/** Implemented by jrxe's devices. An endpoint also works on a device that has only the verbs. */
public interface EndpointSupport {
    /** Tells whether the caller is one of the device's callbacks, which must not wait. */
    boolean isInCallback();

    boolean isClosed();

    /** Registers a buffer that takes memory only while it holds a message. */
    ReceiveBuffer newReceiveBuffer(ProtectionDomain pd, int maxBytes);
}
