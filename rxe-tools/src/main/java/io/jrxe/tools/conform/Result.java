package io.jrxe.tools.conform;

import io.jrxe.device.raw.RawPort.Arrival;
import io.jrxe.tools.conform.scenario.Scenario;
import io.jrxe.tools.conform.session.Violation;
import java.util.List;

/** How one scenario has ended. */
sealed interface Result {
    Scenario scenario();

    record Passed(Scenario scenario, long nanos) implements Result {}

    record Failed(Scenario scenario, long nanos, Violation violation, List<Arrival> packets) implements Result {}

    record Skipped(Scenario scenario, String reason) implements Result {}
}
