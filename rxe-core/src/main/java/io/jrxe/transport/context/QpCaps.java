package io.jrxe.transport.context;

import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;

/** The creation attributes of a QP that the transport needs. The receive queue knows its own. */
public record QpCaps(
        QpType type, int sendDepth, int maxSendEntries, int maxInlineBytes, boolean signalAll, boolean usesSrq) {
    public static QpCaps of(QpSpec spec) {
        return new QpCaps(
                spec.type(),
                spec.sendDepth(),
                spec.maxSendEntries(),
                spec.maxInlineBytes(),
                spec.signalAll(),
                spec.srq() != null);
    }
}
