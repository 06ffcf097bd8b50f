package io.jrxe.cm;

import io.jrxe.observe.Cause;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.wire.Flow;
import org.jspecify.annotations.Nullable;

/**
 * How the CM drives the QP of an ID. It is called in the middle of a receive or a timer, so it neither throws nor
 * sends.
 */
public interface QpControl {
    /** Whether the ID has a QP. If not, the application moves its own. */
    boolean hasQp();

    /**
     * Takes the QP from INIT through RTR to RTS, and returns null. If it cannot, it changes nothing and returns the
     * cause (Linux: cma_modify_qp_rtr, cma_modify_qp_rts).
     */
    @Nullable
    Cause moveToRts(QpAttributes toRtr, QpAttributes toRts, Flow flow);

    /**
     * Corrects the RNR timer of a QP that the application has connected itself, if it still has the one that it was
     * given. A server does that before it says how many RNR retries its client has.
     */
    void replaceRnrTimer(int qpNumber, int given, int correct);

    /** Moves the QP to ERR, unless there is none or the application has reset or closed it. */
    void moveToError();
}
