package io.jrxe.cm;

import io.jrxe.verbs.QpAttributes;

/** Whom a {@link CmExchange} works for. It may have a QP that it lets the conversation drive. */
public interface CmIdOwner {
    void report(CmEventData report);

    /** Whether there is a QP to drive. If not, the application moves its own. */
    boolean hasQp();

    /** Changes that QP, or throws as {@link QueuePair#modify} does. */
    void modifyQp(QpAttributes change);

    /** Moves the QP to ERR, if there is one and it is still open. */
    void flushQp();
}
