package io.jrxe.link;

import io.jrxe.observe.Cause;
import io.jrxe.port.TxQueue;
import io.jrxe.wire.Flow;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Explains why the host refused packets, which to the transport are only lost. Guarded by the device's lock. */
public final class SendFailures {
    private final Consumer<Cause> warnings;
    private @Nullable Flow lastFlow;
    private String lastError = "";

    public SendFailures(Consumer<Cause> warnings) {
        this.warnings = warnings;
    }

    public void discardAll(TxQueue txQueue, String systemError) {
        if (txQueue.size() > 0) {
            discard(txQueue, txQueue.size(), systemError);
        }
    }

    /** Removes the oldest packets, and warns unless this repeats the last failure. */
    public void discard(TxQueue txQueue, int packets, String systemError) {
        Flow flow = txQueue.flow(0);
        if (!flow.equals(lastFlow) || !systemError.equals(lastError)) {
            lastFlow = flow;
            lastError = systemError;
            warnings.accept(Cause.of(
                    "This host refused to send a packet of %d bytes from %s to %s: %s. %s",
                    txQueue.length(0), flow.source(), flow.destination(), systemError, remedy(systemError)));
        }
        txQueue.failed(packets);
    }

    /** The JDK gives no error number, so the text is all that the two links have in common. */
    private static String remedy(String systemError) {
        if (systemError.contains("too long") || systemError.contains("too large")) {
            return "It does not fit the path: use a smaller MTU on both ends, for instance with JRXE_MTU=1024.";
        }
        if (systemError.contains("not permitted")) {
            return "A firewall here drops it: allow outgoing UDP to the RoCE port.";
        }
        return "Check the route to the peer with `jrxe doctor PEER`.";
    }
}
