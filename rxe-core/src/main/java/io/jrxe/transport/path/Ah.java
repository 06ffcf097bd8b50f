package io.jrxe.transport.path;

import io.jrxe.pool.VerbsObject;
import io.jrxe.port.Port;
import io.jrxe.wire.Flow;

/** An address handle: where a UD send goes, the port that it leaves by, and the largest payload that fits. */
public final class Ah extends VerbsObject {
    private final Flow flow;
    private final Port port;
    private final int mtuBytes;

    public Ah(Flow flow, Port port, int mtuBytes) {
        this.flow = flow;
        this.port = port;
        this.mtuBytes = mtuBytes;
    }

    public Flow flow() {
        return flow;
    }

    public Port port() {
        return port;
    }

    public int mtuBytes() {
        return mtuBytes;
    }
}
