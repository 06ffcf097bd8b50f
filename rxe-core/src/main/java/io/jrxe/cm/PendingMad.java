package io.jrxe.cm;

import io.jrxe.observe.Counter;
import io.jrxe.time.Timer;
import io.jrxe.transport.EngineServices;
import io.jrxe.wire.TimeoutCode;
import io.jrxe.wire.cm.CmMessage;

/** A CM message that is resent until it is answered or its retries are spent. */
final class PendingMad {
    /** What the exchange does when the timer expires. */
    interface Listener {
        /** Sends the message again. This is retry number {@code attempt} of at most {@code retries}. */
        void onResend(CmMessage message, int attempt, int retries);

        void onRetriesExhausted(Unanswered unanswered);

        /** Whether the peer is on this host, and has yet to read the message that was sent at this time. */
        boolean isUnreadSince(long sentAt);
    }

    /**
     * The timeout code, about a minute, that our MRAs ask for (Linux: CMA_CM_MRA_SETTING). It is also the most that we
     * grant.
     */
    static final int SERVICE_TIMEOUT = 24;
    /** The timeout code for about a millisecond. A peer cannot make us resend faster. */
    private static final int SHORTEST_TIMEOUT = 8;

    /**
     * The facts that explain why a message got no response.
     *
     * @param acknowledged whether the peer sent an MRA
     * @param badIcrcs packets that the device dropped meanwhile, from anyone
     * @param sendErrors packets that the host refused to send meanwhile, to anyone
     */
    record Unanswered(
            CmMessage.Kind kind,
            int sent,
            long waitedNanos,
            boolean acknowledged,
            long badIcrcs,
            long clearDfs,
            long sendErrors) {}

    private final Listener listener;
    private final EngineServices services;
    private final CmMessage message;
    private final long timeoutNanos;
    private final int retries;
    private final Timer timer;
    private final long firstSentAt;
    private final long badIcrcsBefore;
    private final long clearDfsBefore;
    private final long sendErrorsBefore;
    private int sent;
    private boolean acknowledged;
    private boolean isExtended;

    PendingMad(EngineServices services, Listener listener, CmMessage message, int timeoutCode, int retries) {
        this.listener = listener;
        this.services = services;
        this.message = message;
        this.timeoutNanos = TimeoutCode.nanos(Math.max(timeoutCode, SHORTEST_TIMEOUT));
        this.retries = retries;
        this.timer = services.timers().newTimer(this::onTimeout);
        this.firstSentAt = services.timers().now();
        this.badIcrcsBefore = services.counters().get(Counter.DROP_BAD_ICRC);
        this.clearDfsBefore = services.counters().get(Counter.DROP_CLEAR_DF);
        this.sendErrorsBefore = services.counters().get(Counter.SEND_ERR);
    }

    /** Starts the timer, as the message has just been sent. */
    void awaitResponse() {
        sent++;
        isExtended = false;
        timer.armAfter(timeoutNanos);
    }

    /** Waits longer, as an MRA asks. One MRA counts for each retry, so that a peer cannot keep us waiting for ever. */
    void extend(int serviceTimeout) {
        if (!isExtended) {
            isExtended = true;
            acknowledged = true;
            timer.armAfter(timeoutNanos + TimeoutCode.nanos(Math.min(serviceTimeout, SERVICE_TIMEOUT)));
        }
    }

    void cancel() {
        timer.dispose();
    }

    Unanswered unanswered() {
        return new Unanswered(
                message.kind(),
                sent,
                services.timers().now() - firstSentAt,
                acknowledged,
                services.counters().get(Counter.DROP_BAD_ICRC) - badIcrcsBefore,
                services.counters().get(Counter.DROP_CLEAR_DF) - clearDfsBefore,
                services.counters().get(Counter.SEND_ERR) - sendErrorsBefore);
    }

    private void onTimeout() {
        if (listener.isUnreadSince(firstSentAt)) {
            services.counters().count(Counter.SLOW_PEER_WAITS);
            timer.armAfter(timeoutNanos);
            return;
        }
        if (sent > retries) {
            listener.onRetriesExhausted(unanswered());
            return;
        }
        services.counters().count(Counter.CM_RESENT);
        listener.onResend(message, sent, retries);
        awaitResponse();
    }
}
