package io.jrxe.cm;

import io.jrxe.observe.Cause;
import io.jrxe.observe.Counter;
import io.jrxe.observe.Incident;
import io.jrxe.time.Timer;
import io.jrxe.transport.Context;
import io.jrxe.wire.cm.CmMessage;

/** A message that is sent until it is answered or its retries are spent. */
final class Question {
    /** About a minute: what our MRAs ask for, as Linux's do, and the most that we grant. */
    static final int SERVICE_TIMEOUT = 24;
    /** About a millisecond. A peer cannot make us resend faster. */
    private static final int SHORTEST_TIMEOUT = 8;

    /**
     * How a question went unanswered.
     *
     * @param acknowledged whether the peer said that an answer would come
     * @param badIcrcs packets that the device dropped meanwhile, from anyone
     * @param sendErrors packets that the host refused to send meanwhile, to anyone
     */
    record Silence(
            CmMessage.Kind kind, int sent, long waitedNanos, boolean acknowledged, long badIcrcs, long sendErrors) {}

    private final Conversation asker;
    private final Context context;
    private final CmMessage message;
    private final long timeoutNanos;
    private final int retries;
    private final Timer timer;
    private final long askedAt;
    private final long badIcrcsBefore;
    private final long sendErrorsBefore;
    private int sent;
    private boolean acknowledged;

    Question(Conversation asker, CmMessage message, int timeoutCode, int retries) {
        this.asker = asker;
        this.context = asker.manager.context;
        this.message = message;
        this.timeoutNanos = Options.nanos(Math.max(timeoutCode, SHORTEST_TIMEOUT));
        this.retries = retries;
        this.timer = context.timers().newTimer(this::onTimeout);
        this.askedAt = context.timers().now();
        this.badIcrcsBefore = context.counters().get(Counter.DROP_BAD_ICRC);
        this.sendErrorsBefore = context.counters().get(Counter.SEND_ERR);
    }

    void ask() {
        asker.send(message);
        awaitAnswer();
    }

    /** Goes on as if the message had just been sent. */
    void awaitAnswer() {
        sent++;
        timer.armAfter(timeoutNanos);
    }

    /** Waits longer, as an MRA asks. Only the first counts, or a peer could keep us waiting for ever. */
    void extend(int serviceTimeout) {
        if (!acknowledged) {
            acknowledged = true;
            timer.armAfter(timeoutNanos + Options.nanos(Math.min(serviceTimeout, SERVICE_TIMEOUT)));
        }
    }

    void drop() {
        timer.dispose();
    }

    Silence silence() {
        return new Silence(
                message.kind(),
                sent,
                context.timers().now() - askedAt,
                acknowledged,
                context.counters().get(Counter.DROP_BAD_ICRC) - badIcrcsBefore,
                context.counters().get(Counter.SEND_ERR) - sendErrorsBefore);
    }

    private void onTimeout() {
        if (sent > retries) {
            asker.onSilence(silence());
            return;
        }
        context.counters().count(Counter.CM_RESENT);
        asker.log(
                Incident.Kind.RETRANSMISSION,
                Cause.of(
                        "No answer from %s: resending the %s (%d of %d).", asker.way(), message.kind(), sent, retries));
        ask();
    }
}
