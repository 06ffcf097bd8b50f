package io.jrxe.verbs.internal;

import io.jrxe.verbs.ReceiveRequest;

/** Registered memory for one message at a time. */
public interface ReceiveBuffer extends AutoCloseable {
    /** Returns a request to receive into this buffer. */
    ReceiveRequest newRequest();

    /** Returns the message whose receive has completed. The array is the caller's. */
    byte[] take(int bytes);

    @Override
    void close();
}
