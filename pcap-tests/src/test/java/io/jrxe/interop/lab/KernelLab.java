package io.jrxe.interop.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.opentest4j.TestAbortedException;

/**
 * The JUnit extension of the live tests. After each test it ends the programs and undoes the changes that the test
 * made. On a failure it reports every program's output, and keeps the packet capture.
 */
public final class KernelLab implements BeforeEachCallback, TestExecutionExceptionHandler, AfterEachCallback {
    /** The packet loss in each direction, for the tests under loss. */
    public static final int LOSS_PERCENT = Integer.getInteger("kernel.lossPercent", 2);

    private static final AtomicInteger PORTS = new AtomicInteger(20_000);

    private final Deque<AutoCloseable> owned = new ArrayDeque<>();
    private final List<Supplier<String>> failureReports = new ArrayList<>();
    private Tcpdump recorder;

    /** Returns a port that no other test of this run uses. */
    public static int nextPort() {
        return PORTS.incrementAndGet();
    }

    /** Starts one command, not a shell line, in the guest. */
    public HostProcess guest(String command) {
        return watch(new GuestProcess(command, Await.TIMEOUT.multipliedBy(2)));
    }

    public HostProcess host(String... command) {
        return host(Map.of(), List.of(command));
    }

    public HostProcess host(Map<String, String> variables, List<String> command) {
        return watch(new HostProcess("host: " + String.join(" ", command), variables, command));
    }

    /** Starts a {@code jrxe} subcommand inside this JVM. */
    public TestProgram jrxe(String line) {
        return jrxe(List.of(line.strip().split(" +", -1)));
    }

    public TestProgram jrxe(List<String> arguments) {
        return watch(new InProcessCommand(arguments));
    }

    /** Sets a {@code jrxe.*} property for the devices that this JVM opens. */
    public void set(String setting, Object value) {
        System.setProperty("jrxe." + setting, value.toString());
        closeAfterTest(() -> System.clearProperty("jrxe." + setting));
    }

    public void setLinkMtu(int bytes) {
        if (bytes != GuestLink.DEFAULT_MTU) {
            closeAfterTest(() -> GuestLink.setMtu(GuestLink.DEFAULT_MTU));
            GuestLink.setMtu(bytes);
        }
    }

    /** Drops this percentage of RoCE packets in each direction, and reorders and duplicates 1%. */
    public void impairWire(int lossPercent) {
        GuestLink.impair("loss %d%% duplicate 1%%".formatted(lossPercent), "delay 2ms reorder 99%");
        closeAfterTest(GuestLink::removeImpairment);
    }

    /** Returns how many packets {@link #impairWire} has dropped. */
    public long packetsLost() {
        return GuestLink.packetsLost();
    }

    /** Returns a capture of the UDP packets that crossed the wire during this test. Call it once. */
    public Path wireCapture() {
        return recorder.flush();
    }

    /** Closes a resource after the test. Resources are closed in reverse order. */
    public <T extends AutoCloseable> T closeAfterTest(T resource) {
        owned.push(resource);
        return resource;
    }

    /** Adds a text to the report of a failure. */
    public void reportOnFailure(Supplier<String> text) {
        failureReports.add(text);
    }

    private <T extends TestProgram> T watch(T program) {
        reportOnFailure(program::transcript);
        return closeAfterTest(program);
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        Path captures = Files.createDirectories(Guest.SHARE.resolve("captures"));
        recorder = closeAfterTest(new Tcpdump(captures.resolve("latest.pcap")));
    }

    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
        if (failure instanceof TestAbortedException) {
            throw failure;
        }
        var report = new StringJoiner("\n");
        report.add("%s on Linux %s: %s".formatted(context.getDisplayName(), Guest.KERNEL, failure));
        try {
            failureReports.forEach(text -> report.add(text.get()));
            report.add("---- The wire is recorded in " + keepCapture(context));
        } catch (IOException | RuntimeException | AssertionError whileReporting) {
            failure.addSuppressed(whileReporting);
        }
        throw new AssertionError(report.toString(), failure);
    }

    private Path keepCapture(ExtensionContext context) throws IOException {
        String name = context.getRequiredTestMethod().getName() + "-" + PORTS.incrementAndGet();
        Path latest = wireCapture();
        Path kept = latest.resolveSibling(name + "-linux-" + Guest.KERNEL + ".pcap");
        return Files.copy(latest, kept, StandardCopyOption.REPLACE_EXISTING);
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        failureReports.clear();
        closeAll();
    }

    private void closeAll() throws Exception {
        if (!owned.isEmpty()) {
            try (AutoCloseable _ = this::closeAll) {
                owned.pop().close();
            }
        }
    }
}
