package io.jrxe.monitor;

import io.jrxe.observe.Incident;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** Incidents as flight recorder events. Their text is built only while a recording wants them. */
final class FlightEvents {
    private FlightEvents() {}

    static void record(String deviceName, Incident incident) {
        DeviceEvent event = switch (incident.kind()) {
            case STATE_CHANGE -> new StateChange();
            case RETRANSMISSION -> new Retransmission();
            case ROUTINE_DROP -> new RoutineDrop();
            case ERROR -> new Failure();
            case WARNING -> new Warning();
        };
        if (event.shouldCommit()) {
            event.device = deviceName;
            event.qpNumber = incident.qpNumber();
            event.message = incident.cause().explain();
            event.commit();
        }
    }

    @Category("jrxe")
    @StackTrace(false)
    abstract static class DeviceEvent extends Event {
        @Label("Device")
        String device = "";

        @Label("QP Number")
        @Description("0 if it concerns no queue pair")
        int qpNumber;

        @Label("Message")
        String message = "";
    }

    @Name("io.jrxe.StateChange")
    @Label("State Change")
    static final class StateChange extends DeviceEvent {}

    @Name("io.jrxe.Retransmission")
    @Label("Retransmission")
    static final class Retransmission extends DeviceEvent {}

    @Name("io.jrxe.RoutineDrop")
    @Label("Routine Drop")
    static final class RoutineDrop extends DeviceEvent {}

    @Name("io.jrxe.Error")
    @Label("Error")
    static final class Failure extends DeviceEvent {}

    @Name("io.jrxe.Warning")
    @Label("Warning")
    static final class Warning extends DeviceEvent {}
}
