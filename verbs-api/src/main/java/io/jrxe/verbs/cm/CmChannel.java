package io.jrxe.verbs.cm;

import io.jrxe.verbs.EventChannel;

/** An event channel of the connection manager ({@code struct rdma_event_channel}), for its {@link CmId}s. */
public interface CmChannel extends EventChannel<CmEvent> {
    /** Creates a CM ID whose events arrive on this channel. */
    CmId createId(PortSpace space);
}
