package io.jrxe.verbs.cm;

import io.jrxe.verbs.EventChannel;

/** Where the events of some {@link CmId}s arrive. */
public interface CmChannel extends EventChannel<CmEvent> {
    /** Makes an ID, which is to RDMA what a socket is to TCP. */
    CmId createId(PortSpace space);
}
