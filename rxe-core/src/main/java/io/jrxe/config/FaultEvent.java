package io.jrxe.config;

import java.time.Duration;
import java.util.OptionalInt;

/**
 * Something that a fault plan does once, to a port, a QP or a device. Immutable.
 *
 * {@snippet :
 * FaultPlan.builder()
 *         .event(FaultEvent.portDown().at(Duration.ofSeconds(1)))
 *         .event(FaultEvent.portUp().at(Duration.ofSeconds(3)))
 *         .build();
 * }
 */
public final class FaultEvent {
    /** What happens. Later releases may add kinds. */
    public enum Kind {
        /** The port sends and receives nothing until it is brought up, or another plan comes into force. */
        PORT_DOWN,
        /** The port works again. */
        PORT_UP,
        /** A QP that is not in RESET raises {@code QP_FATAL} and moves to ERR. */
        FAIL_QP,
        /** The device raises {@code DEVICE_FATAL}, moves its QPs to ERR, and creates nothing until it is reopened. */
        FAIL_DEVICE
    }

    private final Kind kind;
    private final OptionalInt qpNumber;
    private final Duration time;

    private FaultEvent(Kind kind, OptionalInt qpNumber, Duration time) {
        this.kind = kind;
        this.qpNumber = qpNumber;
        this.time = time;
    }

    /** Takes the port down. */
    public static FaultEvent portDown() {
        return new FaultEvent(Kind.PORT_DOWN, OptionalInt.empty(), Duration.ZERO);
    }

    /** Brings the port up. */
    public static FaultEvent portUp() {
        return new FaultEvent(Kind.PORT_UP, OptionalInt.empty(), Duration.ZERO);
    }

    /** Fails the QP with this number, if there is one at that time. */
    public static FaultEvent failQp(int number) {
        return new FaultEvent(
                Kind.FAIL_QP, OptionalInt.of(FaultRule.checked24Bits("A QP number", number)), Duration.ZERO);
    }

    /** Fails every QP that there is at that time. */
    public static FaultEvent failEveryQp() {
        return new FaultEvent(Kind.FAIL_QP, OptionalInt.empty(), Duration.ZERO);
    }

    /** Fails the device. */
    public static FaultEvent failDevice() {
        return new FaultEvent(Kind.FAIL_DEVICE, OptionalInt.empty(), Duration.ZERO);
    }

    /** Has it happen this long after the plan comes into force, and not at once. That is at most a day. */
    public FaultEvent at(Duration delay) {
        return new FaultEvent(kind, qpNumber, FaultPlan.checkedTime("The time of an event", delay));
    }

    /** Returns what happens. */
    public Kind kind() {
        return kind;
    }

    /** Returns the QP that fails, if only one does. */
    public OptionalInt qpNumber() {
        return qpNumber;
    }

    /** Returns when it happens, counted from when the plan comes into force. */
    public Duration time() {
        return time;
    }

    /** Returns the event as {@link FaultPlan#parse} reads it. */
    @Override
    public String toString() {
        var text = new StringBuilder(
                switch (kind) {
                    case PORT_DOWN -> "port=down";
                    case PORT_UP -> "port=up";
                    case FAIL_QP -> "fail=qp";
                    case FAIL_DEVICE -> "fail=device";
                });
        qpNumber.ifPresent(number -> text.append(":qp=0x").append(Integer.toHexString(number)));
        if (time.isPositive()) {
            text.append(":at=").append(FaultText.format(time));
        }
        return text.toString();
    }
}
