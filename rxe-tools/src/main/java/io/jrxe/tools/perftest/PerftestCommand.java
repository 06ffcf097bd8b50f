package io.jrxe.tools.perftest;

import io.jrxe.Rxe;
import io.jrxe.config.Settings;
import io.jrxe.tools.cli.Streams;
import io.jrxe.tools.cli.Tool;
import io.jrxe.tools.twin.Flags;
import io.jrxe.tools.twin.PeerOptions;
import io.jrxe.tools.twin.SideChannel;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Mtu;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;

/** {@code jrxe ib_send_bw} and its seven siblings. The name that it is called by selects the test. */
@Command(description = PeerOptions.USAGE)
public final class PerftestCommand extends Tool {
    private static final String UNSUPPORTED_FLAGS = """
            -C --report-cycles -g --mcg -H --report-histogram -L --hop_limit -M --MGID -O --dualport -S --sl -T --tos
            -U --report-unsorted -V --version -w --limit_bw -W --report-counters -X --vector -y --limit_msgrate
            --aes_block_size --aes_xts --burst_size --cpu_util --credentials_path --data_enc_key_app_path
            --data_enc_keys_number --disable_pcie_relaxed --dlid --dont_xchg_versions --encrypt_on_tx --flow_label
            --force-link --inline_recv --ipv6 --kek_path --latency_gap --log_active_dci_streams --log_dci_streams --mmap
            --mmap-offset --mr_per_qp --odp --out_json --out_json_file --output --perform_warm_up --pkey_index
            --rate_limit --rate_limit_type --rate_units --recv_post_list --report-both --report-per-port --retry_count
            --reversed --run_infinitely --sig_before --source_ip --tclass --typical_pkt_size --use-srq --use_cuda
            --use_hugepages --use_old_post_send --use_rocm --wait_destroy""";

    private @Nullable PerftestOptions options;

    @Override
    public void configure(CommandSpec command) {
        options = new PerftestOptions(command.name());
        command.addMixin("options", CommandSpec.forAnnotatedObject(options));
    }

    @Override
    public List<String> unsupportedFlags(String name) {
        return List.of(UNSUPPORTED_FLAGS.split("\\s+"));
    }

    @Override
    public int usageStatus() {
        return 1;
    }

    @Override
    protected int run() throws IOException, InterruptedException {
        PerftestOptions chosen = Objects.requireNonNull(options);
        chosen.validate(new Flags(spec()));
        Settings.Builder builder = Settings.builder();
        if (chosen.dataOverCm && chosen.peer.isClient() && chosen.mtuBytes != null) {
            // The connection manager proposes the client's largest MTU.
            builder.mtu(Mtu.ofBytes(chosen.mtuBytes));
        }
        Settings settings = builder.build();
        try (Arena arena = Arena.ofShared();
                Device device = own(Rxe.open(settings))) {
            run(chosen, settings, device, arena, streams(), PerftestObserver.NONE);
        }
        return 0;
    }

    /** Runs a command line, its name first, on the caller's device. The caller closes that, and then the arena. */
    public static void run(
            List<String> commandLine,
            Settings settings,
            Device device,
            Arena arena,
            Streams streams,
            PerftestObserver observer)
            throws IOException, InterruptedException {
        var options = new PerftestOptions(commandLine.getFirst());
        var parser = new CommandLine(options);
        parser.parseArgs(commandLine.stream().skip(1).toArray(String[]::new));
        options.validate(new Flags(parser.getCommandSpec()));
        run(options, settings, device, arena, streams, observer);
    }

    private static void run(
            PerftestOptions options,
            Settings settings,
            Device device,
            Arena arena,
            Streams streams,
            PerftestObserver observer)
            throws IOException, InterruptedException {
        options.peer.checkName(device);
        Runnable listening = new PerftestOutput(options, streams.out())::waiting;
        try (SideChannel channel = options.controlOverCm()
                ? new RdmaChannel(device, options.peer, listening)
                : options.peer.openTcpChannel(listening)) {
            // Only now, so that a wrong address fails at once, and both sides warm up at the same time.
            WarmUp.run(options, settings);
            new PerftestSession(options, device, arena, channel, streams, observer).run();
        }
    }
}
