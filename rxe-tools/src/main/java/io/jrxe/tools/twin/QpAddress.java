package io.jrxe.tools.twin;

import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QueuePair;
import java.util.concurrent.ThreadLocalRandom;

/** What a peer must know to connect to a queue pair. The PSN is the first that it will send. */
public record QpAddress(int qpNumber, int psn, Gid gid) {
    public static QpAddress of(QueuePair qp, Gid gid) {
        return new QpAddress(qp.number(), ThreadLocalRandom.current().nextInt(1 << 24), gid);
    }
}
