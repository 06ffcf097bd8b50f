package io.jrxe.cm;

import io.jrxe.observe.Cause;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.DatagramTarget;
import io.jrxe.wire.cm.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The content of a {@link CmEvent}, apart from the IDs that it concerns.
 *
 * @param params what the peer sent, from this side's point of view
 */
public record CmEventData(
        CmEvent.Type type,
        Cause cause,
        ConnectionParams params,
        int rejectReason,
        boolean timedOut,
        @Nullable DatagramTarget datagramTarget) {
    static CmEventData of(CmEvent.Type type, Cause cause) {
        return of(type, cause, new ConnectionParams());
    }

    static CmEventData of(CmEvent.Type type, Cause cause, ConnectionParams params) {
        return new CmEventData(type, cause, params, 0, false, null);
    }

    static CmEventData rejection(CmEvent.Type type, Cause cause, int reason, Bytes privateData) {
        return new CmEventData(
                type, cause, new ConnectionParams().privateData(privateData.toArray()), reason, false, null);
    }

    static CmEventData timeout(CmEvent.Type type, Cause cause) {
        return new CmEventData(type, cause, new ConnectionParams(), 0, true, null);
    }
}
