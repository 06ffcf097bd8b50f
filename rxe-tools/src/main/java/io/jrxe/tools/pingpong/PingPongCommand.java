package io.jrxe.tools.pingpong;

import io.jrxe.Rxe;
import io.jrxe.tools.cli.Tool;
import io.jrxe.tools.cli.ToolException;
import io.jrxe.tools.twin.Flags;
import io.jrxe.tools.twin.PeerOptions;
import io.jrxe.tools.twin.SideChannel;
import io.jrxe.tools.twin.Watchdog;
import io.jrxe.verbs.Device;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;

/** {@code jrxe ibv_rc_pingpong} and its three siblings. The name that it is called by selects the transport. */
@Command(description = PeerOptions.USAGE)
public final class PingPongCommand extends Tool {
    private @Nullable PingPongOptions options;

    @Override
    public void configure(CommandSpec command) {
        options = new PingPongOptions(command.name());
        command.addMixin("options", CommandSpec.forAnnotatedObject(options));
    }

    @Override
    public List<String> unsupportedFlags(String name) {
        return List.of(
                "-o", "--odp", "-O", "--iodp", "-P", "--prefetch", "-t", "--ts", "-j", "--dm", "-N", "--new_send");
    }

    @Override
    public int usageStatus() {
        return 1;
    }

    @Override
    protected int run() throws IOException, InterruptedException {
        PingPongOptions chosen = Objects.requireNonNull(options);
        chosen.validate(new Flags(spec()));
        try (Arena arena = Arena.ofShared();
                Device device = own(Rxe.open())) {
            runTest(chosen, device, arena);
        }
        return 0;
    }

    private void runTest(PingPongOptions chosen, Device device, Arena arena) throws IOException, InterruptedException {
        chosen.peer.checkName(device);
        var watchdog = new Watchdog(device, null, Watchdog.STALL_TIMEOUT);
        var context = new PingPongContext(chosen, device, arena, watchdog, out());
        try (SideChannel channel = chosen.peer.openTcpChannel(() -> {})) {
            context.connect(channel);
        }
        context.runTest();
        watchdog.drain();
        if (!context.dataIsValid()) {
            throw new ToolException("The client's data did not arrive as sent. Check that it has -c and the same -s.");
        }
    }
}
