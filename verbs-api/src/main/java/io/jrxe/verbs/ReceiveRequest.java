package io.jrxe.verbs;

/**
 * A receive work request ({@code struct ibv_recv_wr}): the buffers for one incoming message. They are filled in order,
 * and their regions need {@link Access#LOCAL_WRITE}.
 */
public final class ReceiveRequest extends WorkRequest<ReceiveRequest> {
    /** Creates a receive with no buffers. */
    public ReceiveRequest() {}

    @Override
    ReceiveRequest self() {
        return this;
    }

    @Override
    public String toString() {
        return describe("RECEIVE", 0);
    }
}
