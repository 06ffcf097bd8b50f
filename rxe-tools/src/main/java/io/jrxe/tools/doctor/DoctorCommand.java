package io.jrxe.tools.doctor;

import io.jrxe.config.FaultPlan;
import io.jrxe.config.Settings;
import io.jrxe.tools.cli.Tool;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Checks this host, and the path to a peer. */
@Command(footer = "%nThe exit status is 1 if a check fails, and 0 if there are at most warnings.")
public final class DoctorCommand extends Tool {
    @Parameters(paramLabel = "PEER", arity = "0..1", description = "A host to probe, by name or address.")
    @Nullable
    String peer;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "How long to wait for the peer to answer (default: 3).")
    double timeoutSeconds = 3;

    @Override
    protected int run() {
        if (!(timeoutSeconds >= 0.1 && timeoutSeconds <= 600)) {
            throw usageError("--timeout must be from 0.1 to 600 seconds, but is " + timeoutSeconds + ".");
        }
        var report = new DoctorReport(out());
        report.ok(
                "Java",
                "%s (%s) on %s %s, %s"
                        .formatted(
                                Runtime.version(),
                                System.getProperty("java.vendor"),
                                System.getProperty("os.name"),
                                System.getProperty("os.version"),
                                System.getProperty("os.arch")));
        Settings settings;
        try {
            settings = Settings.builder().build();
        } catch (IllegalArgumentException e) {
            report.fail("Settings", e);
            return report.finish();
        }
        if (new HostChecks(report, settings).run() && peer != null) {
            checkPeer(report, peer);
        }
        return report.finish();
    }

    private void checkPeer(DoctorReport report, String host) {
        // The probe's device reports through the findings alone, and injected faults would be blamed on the peer.
        Settings plain = Settings.builder().log().faults(FaultPlan.none()).build();
        try {
            InetAddress address = InetAddress.getAllByName(host)[0];
            if (address.isMulticastAddress()) {
                report.fail("Peer", host + " is a multicast group, which cannot be probed.", "Name one of its hosts.");
            } else {
                new PeerChecks(report, plain, address, Duration.ofMillis((long) (timeoutSeconds * 1000))).run();
            }
        } catch (UnknownHostException _) {
            report.fail(
                    "Peer",
                    "The host name \"" + host + "\" does not resolve.",
                    "Check its spelling, or use an IP address.");
        }
    }
}
