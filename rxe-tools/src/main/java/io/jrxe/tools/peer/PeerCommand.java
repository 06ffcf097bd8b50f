package io.jrxe.tools.peer;

import io.jrxe.Rxe;
import io.jrxe.config.LogTopic;
import io.jrxe.config.Settings;
import io.jrxe.tools.cli.DeviceTool;
import io.jrxe.tools.cli.Tool;
import io.jrxe.tools.cli.ToolException;
import io.jrxe.tools.twin.Flags;
import io.jrxe.tools.twin.LocalGid;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.TimeoutCode;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of {@code jrxe peer}, and the order of its steps. */
@Command(
        description = {
            "",
            "Numbers may be decimal, or hexadecimal as in 0x11. A PATTERN is " + BytePattern.FORMS + ". Message n uses"
                    + " the --size bytes at n times --size in both memories, and starts again at 0 where that does not fit."
        },
        footer = {
            "",
            "Example, in two terminals:",
            "  jrxe peer --local 127.0.0.2 --peer 127.0.0.3 --count 4 --size 4K --check count",
            "  jrxe peer --local 127.0.0.3 --peer 127.0.0.2 --count 4 --size 4K --send write"
        })
public final class PeerCommand extends Tool {
    private static final long MAX_MEMORY_BYTES = 1 << 30;
    private static final int MAX_DEPTH = 4096;
    private static final int DEFAULT_SEND_BYTES = 64;
    private static final Duration ARP_LIMIT = Duration.ofSeconds(1);

    /** What this side can send. */
    enum Request {
        WRITE,
        READ,
        SEND
    }

    @Option(names = "--peer", paramLabel = "IP", required = true, description = "The other device's IP address.")
    private InetAddress peer = InetAddress.getLoopbackAddress();

    @Mixin
    final LinkFlags link = new LinkFlags();

    @Mixin
    final QpNumbers numbers = new QpNumbers();

    @Option(
            names = "--rkey",
            paramLabel = "N",
            converter = Quantity.class,
            description = "The key of our memory. The default is 0x100.")
    long key = QpNumbers.DEFAULT_KEY;

    @Option(
            names = "--address",
            paramLabel = "N",
            converter = Quantity.class,
            description = "The virtual address of our memory. The default is 0x10000.")
    long address = QpNumbers.DEFAULT_ADDRESS;

    @Option(
            names = "--memory",
            paramLabel = "BYTES",
            converter = Quantity.class,
            description = "The size of our memory, up to 1G. The default is 64K, or --size if that is more.")
    long memoryBytes = 64 << 10;

    @Option(
            names = "--send",
            paramLabel = "write|read|send",
            description = "Send requests. Without this, only serve the peer's.")
    @Nullable
    Request request;

    @Option(
            names = "--size",
            paramLabel = "BYTES",
            converter = Quantity.class,
            description = "The size of a message. The default is 64 with --send, and otherwise all of the memory.")
    long size;

    @Option(
            names = "--count",
            paramLabel = "N",
            converter = Quantity.class,
            description =
                    "End after so many messages, or with 0 never. The default is 1 with --send. Otherwise it is 0, and Ctrl-C or the close of the frame socket ends the run.")
    long count;

    @Option(
            names = "--immediate",
            paramLabel = "N",
            converter = Quantity.class,
            description = "Give each SEND or WRITE this immediate.")
    @Nullable
    Long immediate;

    @Option(
            names = "--depth",
            paramLabel = "N",
            description = "How many of our messages may be outstanding. The default is 1.")
    int depth = 1;

    @Option(
            names = "--receives",
            paramLabel = "N",
            description = "How many receives are kept posted. The default is 256. With 0, a SEND gets an RNR NAK.")
    int receives = 256;

    @Option(
            names = "--ack-timeout",
            paramLabel = "CODE",
            description = "Resend after 4.096 us times 2^CODE, or with 0 never. The default is 18, about a second.")
    int ackTimeout = 18;

    @Option(
            names = "--fill",
            paramLabel = "PATTERN",
            description =
                    "Fill our memory first. The default is count for --send write and --send send, and otherwise zero.")
    private @Nullable String fill;

    @Option(
            names = "--check",
            paramLabel = "PATTERN",
            description = "At the end, compare the memory that the messages cover, and exit with 1 if it differs.")
    private @Nullable String check;

    @Option(
            names = "--dump",
            paramLabel = "FILE",
            description = "At the end, write our memory to a file, or with - print it in hexadecimal.")
    private @Nullable Path dump;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "Fail if the run has not ended by then. The default is no limit.")
    private double timeoutSeconds;

    @Option(names = "-v", description = "Print every packet, and every resend.")
    private boolean verbose;

    private final AtomicBoolean hasReported = new AtomicBoolean();

    @Override
    protected int run() throws IOException, InterruptedException {
        Settings settings = checkOptions(new Flags(spec()));
        boolean sendsData = request == Request.WRITE || request == Request.SEND;
        MemorySegment memory = Arena.ofAuto().allocate(memoryBytes, Long.BYTES);
        BytePattern.parse("--fill", Objects.requireNonNullElse(fill, sendsData ? "count" : "zero"), memoryBytes)
                .fill(memory);
        BytePattern expected = check == null ? null : BytePattern.parse("--check", check, memoryBytes);

        Device device = own(Rxe.open(settings));
        LocalGid gid = link.gidToward(device, peer);
        var qp = new PeerQp(this, device, memory, gid, Gid.of(peer), out());
        // Ctrl-C is the usual end of serving, and reports too.
        own(() -> report(device, qp, memory, expected));
        out().println(qp.describe());
        settings.frames().ifPresent(socket -> out().println("Frames go over " + socket + "."));
        Duration limit = timeoutSeconds == 0 ? DeviceTool.FOREVER : Duration.ofNanos((long) (timeoutSeconds * 1e9));
        if (request != null && !link.awaitFramePeer(device, Gid.of(peer), limit, ARP_LIMIT)) {
            throw new ToolException(
                    "Nothing has attached to the frame socket within --timeout. Start the peer sooner.");
        }
        qp.run(limit);
        return report(device, qp, memory, expected) ? 0 : 1;
    }

    private Settings checkOptions(Flags flags) {
        numbers.check(flags);
        flags.inRange("--rkey", key, 0, 0xFFFF_FFFFL);
        flags.inRange("--size", size, 0, MAX_MEMORY_BYTES);
        if (!flags.has("--memory")) {
            memoryBytes = Math.max(memoryBytes, size);
        }
        flags.inRange("--memory", memoryBytes, 1, MAX_MEMORY_BYTES);
        if (!flags.has("--size")) {
            size = request == null ? memoryBytes : Math.min(DEFAULT_SEND_BYTES, memoryBytes);
        }
        if (!flags.has("--count") && request != null) {
            count = 1;
        }
        flags.require(
                size <= memoryBytes, "--size is %d, but --memory is only %d. Raise it.".formatted(size, memoryBytes));
        flags.inRange("--count", count, 0, Integer.MAX_VALUE);
        flags.inRange("--depth", depth, 1, MAX_DEPTH);
        flags.inRange("--receives", receives, 0, MAX_DEPTH);
        flags.inRange("--ack-timeout", ackTimeout, 0, TimeoutCode.MAX);
        flags.inRange("--immediate", Objects.requireNonNullElse(immediate, 0L), 0, 0xFFFF_FFFFL);
        flags.require(timeoutSeconds >= 0 && timeoutSeconds <= 1e9, "--timeout must be from 0 to a billion seconds.");
        flags.onlyIf(request != null, "with --send", "--depth");
        flags.onlyIf(request != null && request != Request.READ, "with --send write or --send send", "--immediate");
        if (dump != null && !isStandardOutput(dump)) {
            flags.isWritable("--dump", dump);
        }
        // A slow simulation must get no resend before the ACK timeout.
        Settings.Builder settings = Settings.builder().strict(true);
        return link.settings(
                flags, verbose ? settings.log(LogTopic.ERRORS, LogTopic.EVENTS, LogTopic.PACKETS) : settings);
    }

    private static boolean isStandardOutput(Path file) {
        return file.toString().equals("-");
    }

    /** Prints what has happened, once. Returns whether the memory holds what it should. */
    private boolean report(Device device, PeerQp qp, MemorySegment memory, @Nullable BytePattern expected)
            throws IOException {
        if (hasReported.getAndSet(true)) {
            return true;
        }
        out().println(qp.summary());
        device.counters().forEach((name, value) -> {
            if (value > 0 && name.matches("drop_.*|resent_pkts|duplicate_request|.*_rnr_err|.*_seq_.*")) {
                out().printf("  %s %d%n", name, value);
            }
        });
        if (dump != null && isStandardOutput(dump)) {
            HexDump.print(memory, address, out());
        } else if (dump != null) {
            Files.write(dump, memory.toArray(ValueLayout.JAVA_BYTE));
        }
        if (expected == null) {
            return true;
        }
        MemorySegment covered = expected.repeats() ? memory.asSlice(0, qp.coveredBytes()) : memory;
        String hint = request == null && expected.repeats() && size == memoryBytes
                ? " All of the memory was compared. If the messages cover less, give their --size."
                : "";
        Optional<String> difference = expected.differenceIn(covered, address);
        out().println(difference
                .map(text -> "The check failed: " + text + hint)
                .orElse("The check passed: %d bytes hold the pattern.".formatted(expected.lengthIn(covered))));
        return difference.isEmpty();
    }
}
