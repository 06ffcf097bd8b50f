package io.jrxe.verbs;

/** Buffers for one incoming message, filled in order. They need {@link Access#LOCAL_WRITE}. */
public final class ReceiveRequest extends WorkRequest<ReceiveRequest> {
    /** Starts a receive with no buffers. */
    public ReceiveRequest() {}

    @Override
    ReceiveRequest self() {
        return this;
    }
}
