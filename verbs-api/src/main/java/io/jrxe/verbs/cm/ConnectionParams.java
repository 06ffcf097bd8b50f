package io.jrxe.verbs.cm;

/** What one side asks for when it connects or accepts; in an event, what the peer asked for. */
public final class ConnectionParams {
    private static final int MAX_DEPTH = 255;

    private byte[] privateData = new byte[0];
    private int responderResources = MAX_DEPTH;
    private int initiatorDepth = MAX_DEPTH;
    private int retryCount = 7;
    private int rnrRetryCount = 7;
    private int qpNumber;
    private boolean usesSrq;

    /** Starts with no private data, both depths as high as the device and the peer allow, and both retry counts 7. */
    public ConnectionParams() {}

    /**
     * Sets bytes for the peer's event: at most 56 to connect and 196 to accept, or 180 and 136 on UD. No length
     * travels, so they arrive padded with zeros to that size.
     */
    public ConnectionParams privateData(byte[] value) {
        privateData = value.clone();
        return this;
    }

    /** Returns a copy of the private data. */
    public byte[] privateData() {
        return privateData.clone();
    }

    /** Sets how many READs and atomics the peer may have outstanding. It is lowered to what is possible. */
    public ConnectionParams responderResources(int value) {
        responderResources = atMost("The responder resources", value, MAX_DEPTH);
        return this;
    }

    /** Returns the responder resources. In an event it is the peer's initiator depth, ready to accept with. */
    public int responderResources() {
        return responderResources;
    }

    /** Sets how many READs and atomics this side may have outstanding. It is lowered to what is possible. */
    public ConnectionParams initiatorDepth(int value) {
        initiatorDepth = atMost("The initiator depth", value, MAX_DEPTH);
        return this;
    }

    /** Returns the initiator depth. In an event it is the peer's responder resources, ready to accept with. */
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

    /** Sets how often the <em>peer</em> resends when this side has no receive: 0 to 6, or 7 for no limit. */
    public ConnectionParams rnrRetryCount(int value) {
        rnrRetryCount = atMost("The RNR retry count", value, 7);
        return this;
    }

    /** Returns the RNR retry count. */
    public int rnrRetryCount() {
        return rnrRetryCount;
    }

    /** Names a queue pair that the application manages. It is ignored after {@link CmId#createQp}. */
    public ConnectionParams qpNumber(int value) {
        qpNumber = atMost("A QP number", value, 0xFF_FFFF);
        return this;
    }

    /** Returns the queue pair's number. */
    public int qpNumber() {
        return qpNumber;
    }

    /** Tells the peer whether a queue pair that the application manages has a shared receive queue. */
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
}
