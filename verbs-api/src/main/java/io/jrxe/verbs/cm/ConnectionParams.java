package io.jrxe.verbs.cm;

/** The parameters of a connect or an accept ({@code struct rdma_conn_param}). An event holds the peer's. */
public final class ConnectionParams {
    private static final int MAX_DEPTH = 255;

    private byte[] privateData = new byte[0];
    private int responderResources = MAX_DEPTH;
    private int initiatorDepth = MAX_DEPTH;
    private int retryCount = 7;
    private int rnrRetryCount = 7;
    private int qpNumber;
    private boolean usesSrq;

    /**
     * Creates the defaults: no private data, and both retry counts 7. The responder resources and the initiator depth
     * are as high as the device and the peer allow.
     */
    public ConnectionParams() {}

    /**
     * Sets the private data for the peer's event. The limit is 56 bytes to connect and 196 to accept, or 180 and 136 on
     * UD. The length is not transmitted, so the data arrives padded with zeros to that limit.
     */
    public ConnectionParams privateData(byte[] value) {
        privateData = value.clone();
        return this;
    }

    /** Returns a copy of the private data. */
    public byte[] privateData() {
        return privateData.clone();
    }

    /** Sets how many READs and atomics the peer may have outstanding. A value that is too high is reduced. */
    public ConnectionParams responderResources(int value) {
        responderResources = atMost("The responder resources", value, MAX_DEPTH);
        return this;
    }

    /**
     * Returns the responder resources. In an event this is the peer's initiator depth, so it can be passed to
     * {@link CmId#accept} unchanged.
     */
    public int responderResources() {
        return responderResources;
    }

    /** Sets how many READs and atomics this side may have outstanding. A value that is too high is reduced. */
    public ConnectionParams initiatorDepth(int value) {
        initiatorDepth = atMost("The initiator depth", value, MAX_DEPTH);
        return this;
    }

    /**
     * Returns the initiator depth. In an event this is the peer's responder resources, so it can be passed to
     * {@link CmId#accept} unchanged.
     */
    public int initiatorDepth() {
        return initiatorDepth;
    }

    /** Sets the retry count of both queue pairs, 0 to 7. Only the connecting side chooses it. */
    public ConnectionParams retryCount(int value) {
        retryCount = atMost("The retry count", value, 7);
        return this;
    }

    /** Returns the retry count. */
    public int retryCount() {
        return retryCount;
    }

    /** Sets how many times the <em>peer</em> retransmits after an RNR NAK from this side: 0 to 6, or 7 for no limit. */
    public ConnectionParams rnrRetryCount(int value) {
        rnrRetryCount = atMost("The RNR retry count", value, 7);
        return this;
    }

    /** Returns the RNR retry count. */
    public int rnrRetryCount() {
        return rnrRetryCount;
    }

    /** Sets the number of an application-managed queue pair. It is ignored after {@link CmId#createQp}. */
    public ConnectionParams qpNumber(int value) {
        qpNumber = atMost("A QP number", value, 0xFF_FFFF);
        return this;
    }

    /** Returns the queue pair's number. */
    public int qpNumber() {
        return qpNumber;
    }

    /** Sets whether an application-managed queue pair uses a shared receive queue, for the peer's information. */
    public ConnectionParams usesSrq(boolean value) {
        usesSrq = value;
        return this;
    }

    /** Tells whether the queue pair has a shared receive queue. */
    public boolean usesSrq() {
        return usesSrq;
    }

    private static int atMost(String what, int value, int max) {
        if (value < 0 || value > max) {
            throw new IllegalArgumentException(what + " must be from 0 to " + max + ", but is " + value + ".");
        }
        return value;
    }

    @Override
    public String toString() {
        return ("ConnectionParams[privateData=%d bytes, responderResources=%d, initiatorDepth=%d, retryCount=%d,"
                        + " rnrRetryCount=%d, qpNumber=0x%x, usesSrq=%b]")
                .formatted(
                        privateData.length,
                        responderResources,
                        initiatorDepth,
                        retryCount,
                        rnrRetryCount,
                        qpNumber,
                        usesSrq);
    }
}
