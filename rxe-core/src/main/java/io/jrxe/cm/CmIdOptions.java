package io.jrxe.cm;

import io.jrxe.wire.Flow;
import io.jrxe.wire.TimeoutCode;
import io.jrxe.wire.cm.Req;
import java.time.Duration;
import java.util.OptionalInt;

/** What a program has chosen for one ID. The values are checked where they are set. */
public final class CmIdOptions {
    /** The timeout code for about one second. */
    private static final int DEFAULT_RESPONSE_TIMEOUT = 18;

    private static final int DEFAULT_ACK_TIMEOUT = 17;

    private static final int MAX_RETRIES = 15;

    static final int UNLIMITED_RNR_RETRIES = 7;

    /** The RNR timer codes for 0.64 ms, and for Linux's 655 ms (Linux: cm_init_qp_rtr_attr). */
    private static final int SHORT_RNR_TIMER = 12;

    private static final int LONG_RNR_TIMER = 0;

    private OptionalInt trafficClass = OptionalInt.empty();
    private OptionalInt ackTimeout = OptionalInt.empty();
    private OptionalInt minRnrTimer = OptionalInt.empty();
    private int responseTimeout = DEFAULT_RESPONSE_TIMEOUT;
    private int retries = MAX_RETRIES;

    private final int flowOwner;

    private final boolean followsLinux;
    private boolean flowControl;

    /** Present once the path is fixed. */
    private OptionalInt pathAckTimeout = OptionalInt.empty();

    public CmIdOptions() {
        this(Flow.NO_OWNER, /* followsLinux= */ false);
    }

    /**
     * With {@code followsLinux}, the ID behaves as Linux's where the Java API does not. A connection may name QP 0, an
     * accept's READ depths are used as given, and a DREQ is answered only when the application disconnects too.
     */
    public CmIdOptions(int flowOwner, boolean followsLinux) {
        this.flowOwner = flowOwner;
        this.followsLinux = followsLinux;
    }

    boolean followsLinux() {
        return followsLinux;
    }

    int flowOwner() {
        return flowOwner;
    }

    CmIdOptions copy() {
        CmIdOptions copy = new CmIdOptions(flowOwner, followsLinux);
        // On Linux a request's path decides these, and not its listener.
        if (followsLinux) {
            copy.fixPath();
        } else {
            copy.trafficClass = trafficClass;
            copy.ackTimeout = ackTimeout;
        }
        copy.minRnrTimer = minRnrTimer;
        copy.responseTimeout = responseTimeout;
        copy.retries = retries;
        return copy;
    }

    /** The flag is passed to the peer, and has no effect here. */
    public void flowControl(boolean announced) {
        flowControl = announced;
    }

    boolean flowControl() {
        return flowControl;
    }

    public void trafficClass(int value) {
        atMost("A traffic class", value, 255);
        if (pathAckTimeout.isEmpty()) {
            trafficClass = OptionalInt.of(value);
        }
    }

    /**
     * From now on a new traffic class has no effect, and a new ACK timeout affects only this side's QP (Linux:
     * cma_resolve_iboe_route).
     */
    public void fixPath() {
        pathAckTimeout = OptionalInt.of(pathAckTimeout());
    }

    int pathAckTimeout() {
        return pathAckTimeout.orElse(ackTimeout.orElse(DEFAULT_ACK_TIMEOUT));
    }

    public OptionalInt trafficClass() {
        return trafficClass;
    }

    public void ackTimeout(int code) {
        ackTimeout = OptionalInt.of(atMost("The ACK timeout code", code, TimeoutCode.MAX));
    }

    OptionalInt ackTimeout() {
        return ackTimeout;
    }

    public void minRnrTimer(int code) {
        minRnrTimer = OptionalInt.of(atMost("The RNR timer code", code, TimeoutCode.MAX));
    }

    /** The long timer makes every late receive a visible stall, so it is used only where retries can run out. */
    int minRnrTimerFor(int peersRnrRetryCount) {
        return minRnrTimer.orElse(peersRnrRetryCount == UNLIMITED_RNR_RETRIES ? SHORT_RNR_TIMER : LONG_RNR_TIMER);
    }

    public void responseTimeout(Duration timeout, int newRetries) {
        if (!timeout.isPositive() || timeout.compareTo(Duration.ofNanos(TimeoutCode.nanos(TimeoutCode.MAX))) > 0) {
            throw new IllegalArgumentException(
                    "The CM response timeout must be above zero and at most 146 minutes, but is " + timeout + ".");
        }
        retries = atMost("The number of CM retries", newRetries, MAX_RETRIES);
        responseTimeout = 0;
        while (TimeoutCode.nanos(responseTimeout) < timeout.toNanos()) {
            responseTimeout++;
        }
    }

    Req.CmTimeouts cmTimeouts() {
        return new Req.CmTimeouts(responseTimeout, responseTimeout, retries);
    }

    private static int atMost(String what, int value, int max) {
        if (value < 0 || value > max) {
            throw new IllegalArgumentException(what + " must be from 0 to " + max + ", but is " + value + ".");
        }
        return value;
    }
}
