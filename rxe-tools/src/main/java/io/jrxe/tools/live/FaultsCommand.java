package io.jrxe.tools.live;

import io.jrxe.config.FaultPlan;
import io.jrxe.control.ControlSocket;
import io.jrxe.tools.cli.Tool;
import io.jrxe.tools.cli.ToolException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        footer = {
            "",
            "Examples:",
            "  jrxe faults loss=2%%,reorder=1%%",
            "  jrxe faults port=down,port=up:at=3s",
            "  jrxe faults fail=qp:qp=0x11 --pid 4242",
            "  jrxe faults fail=device",
            "  jrxe faults none",
            "",
            "The plan takes the place of any earlier one, and its times and counts start now. It reaches this user's",
            "programs in this network namespace, under 'jrxe run' or in Java. The exit status is 1 if it reaches none,",
            "unless the plan is 'none'."
        })
public final class FaultsCommand extends Tool {
    @Parameters(paramLabel = "PLAN", description = "A plan as in JRXE_FAULTS, or 'none'.")
    String planText = "";

    @Option(names = "--pid", paramLabel = "PID", description = "Change only this process. 'jrxe show' lists them.")
    @Nullable
    Long pid;

    @Override
    protected int run() throws IOException {
        FaultPlan plan = plan();
        OptionalLong only = pid == null ? OptionalLong.empty() : OptionalLong.of(pid);
        List<Long> changed = new ArrayList<>();
        boolean missedSome = false;
        for (ControlSocket socket : ControlSocket.list()) {
            try {
                socket.setFaults(plan, only).list("programs").forEach(each -> changed.add((Long) each));
            } catch (IOException e) {
                if (!Processes.hasEnded(socket)) {
                    streams().reportFailure(name(), Processes.unanswered(socket, e));
                    missedSome = true;
                }
            }
        }
        changed.forEach(each -> out().println(Processes.describe(each) + ": " + plan));
        if (changed.isEmpty() && !missedSome && (pid != null || !plan.equals(FaultPlan.none()))) {
            throw new ToolException(
                    pid == null
                            ? "No program has a device open. For one that has yet to start, set JRXE_FAULTS."
                            : "Process " + pid + " has no device open. 'jrxe show' lists those that have.");
        }
        return missedSome && (pid == null || changed.isEmpty()) ? 1 : 0;
    }

    private FaultPlan plan() {
        try {
            return FaultPlan.parse(planText);
        } catch (IllegalArgumentException e) {
            throw usageError(String.valueOf(e.getMessage()));
        }
    }
}
