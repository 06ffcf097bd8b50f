package io.jrxe.tools.perftest;

import io.jrxe.tools.cli.ToolException;
import io.jrxe.tools.twin.Flags;
import io.jrxe.tools.twin.PeerOptions;
import io.jrxe.tools.twin.Watchdog;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.TimeoutCode;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** perftest's flags, with its defaults. They are not exchanged, so both sides must be given the same. */
final class PerftestOptions {
    enum AtomicType {
        FETCH_AND_ADD,
        CMP_AND_SWAP
    }

    private static final int MAX_SWEEP_BYTES = 1 << 23;
    private static final int ATOMIC_BYTES = 8;
    private static final int MAX_QUEUE_DEPTH = 16384;
    private static final int MAX_SECONDS = 365 * 24 * 3600;
    private static final int MAX_ITERATIONS_WITH_PEAK = 20_000;
    private static final int MAX_MODERATED_BYTES = 8192;

    @Mixin
    final PeerOptions peer = new PeerOptions();

    @Option(
            names = {"-s", "--size"},
            paramLabel = "BYTES",
            converter = ByteCount.class,
            description = "Message size; K and M may follow (bandwidth 65536, latency 2, atomics 8).")
    private @Nullable Long size;

    @Option(
            names = {"-a", "--all"},
            description = "Run every power of two from 2 to 2^23 bytes.")
    boolean allSizes;

    @Option(
            names = {"-n", "--iters"},
            paramLabel = "N",
            description = "Messages on each QP (1000; ib_write_bw 5000).")
    private @Nullable Integer iterations;

    @Option(
            names = {"-D", "--duration"},
            paramLabel = "SECONDS",
            description = "Run for a time instead.")
    private double seconds;

    @Option(
            names = {"-f", "--margin"},
            paramLabel = "SECONDS",
            description = "Leave this much unmeasured at each end of -D (a quarter, rounded down).")
    private @Nullable Double marginSeconds;

    @Option(
            names = {"-c", "--connection"},
            paramLabel = "TYPE",
            description = "RC, UC or UD (RC).")
    QpType type = QpType.RC;

    @Option(
            names = {"-b", "--bidirectional"},
            description = "Send in both directions at once.")
    boolean bidirectional;

    @Option(
            names = {"-q", "--qp"},
            paramLabel = "N",
            description = "Number of QPs (1).")
    int qps = 1;

    @Option(
            names = {"-m", "--mtu"},
            paramLabel = "BYTES",
            description = "Path MTU (the largest that both sides have).")
    @Nullable
    Integer mtuBytes;

    @Option(
            names = {"-x", "--gid-index"},
            paramLabel = "N",
            description = "GID index (one that reaches the peer).")
    @Nullable
    Integer gidIndex;

    @Option(
            names = {"-t", "--tx-depth"},
            paramLabel = "N",
            description = "Send queue depth (bandwidth 128, latency 1).")
    private @Nullable Integer sendDepth;

    @Option(
            names = {"-r", "--rx-depth"},
            paramLabel = "N",
            description = "Receive queue depth (512; UC and UD 16000).")
    private @Nullable Integer receiveDepth;

    @Option(
            names = {"-o", "--outs"},
            paramLabel = "N",
            description = "Outstanding READs or atomics (the device's most).")
    @Nullable
    Integer readDepth;

    @Option(
            names = {"-I", "--inline_size"},
            paramLabel = "BYTES",
            description = "Send up to this size inline (0).")
    int inlineBytes;

    @Option(
            names = {"-Q", "--cq-mod"},
            paramLabel = "N",
            description = "Signal every Nth request (100; above 8 KiB, 1).")
    private @Nullable Integer moderation;

    @Option(
            names = {"-l", "--post_list"},
            paramLabel = "N",
            description = "Post lists of N requests (1).")
    int postList = 1;

    @Option(
            names = {"-u", "--qp-timeout"},
            paramLabel = "CODE",
            description = "ACK timeout, 4.096 us * 2^CODE (14).")
    @Nullable
    Integer ackTimeout;

    @Option(
            names = {"-A", "--atomic_type"},
            paramLabel = "TYPE",
            description = "FETCH_AND_ADD (the default) or CMP_AND_SWAP.")
    AtomicType atomicType = AtomicType.FETCH_AND_ADD;

    @Option(
            names = {"-R", "--rdma_cm"},
            description = "Connect everything through the connection manager.")
    boolean dataOverCm;

    @Option(
            names = {"-z", "--comm_rdma_cm"},
            description = "Use the connection manager in place of TCP only.")
    private boolean controlOverCm;

    @Option(
            names = {"-N", "--noPeak"},
            description = "Do not compute the peak bandwidth.")
    private boolean noPeak;

    @Option(names = "--report_gbits", description = "Report bandwidth in Gb/s rather than in MiB/s.")
    boolean gigabits;

    @Option(
            names = {"-F", "--CPU-freq"},
            description = "Do not warn of CPU frequency scaling. jrxe never does.")
    boolean quietAboutFrequency;

    @Option(
            names = "--warm-up",
            paramLabel = "SECONDS",
            description = "Let the JIT compiler learn the test on two private devices first (1). Not a stock flag.")
    double warmUpSeconds = 1;

    final Verb verb;
    final boolean latency;

    /** Starts with the defaults of a program, such as {@code ib_write_bw}. */
    PerftestOptions(String program) {
        verb = Verb.of(program);
        latency = program.endsWith("_lat");
    }

    void validate(Flags flags) {
        peer.validate(flags);
        refuseWhatDoesNotApply(flags);
        flags.inRange("-s", size(), 1, 1L << 31);
        flags.inRange("-n", Objects.requireNonNullElse(iterations, 5), 5, 100_000_000);
        flags.inRange("-q", qps, 1, 16384);
        flags.inRange("-t", Objects.requireNonNullElse(sendDepth, 1), 1, MAX_QUEUE_DEPTH);
        flags.inRange("-r", Objects.requireNonNullElse(receiveDepth, 1), 1, MAX_QUEUE_DEPTH);
        flags.inRange("-o", Objects.requireNonNullElse(readDepth, 1), 1, 255);
        flags.inRange("-I", inlineBytes, 0, 1 << 16);
        flags.inRange("-Q", Objects.requireNonNullElse(moderation, 1), 1, 1024);
        flags.inRange("-l", postList, 1, sendDepth());
        flags.inRange("-u", Objects.requireNonNullElse(ackTimeout, 0), 0, 31);
        flags.isMtu("-m", Objects.requireNonNullElse(mtuBytes, 4096));
        flags.require(warmUpSeconds >= 0 && warmUpSeconds <= 20, "--warm-up must be from 0 to 20 seconds.");
        flags.require(
                !flags.has("-D") || (seconds > 0 && seconds <= MAX_SECONDS), "-D must be above 0, and at most a year.");
        flags.require(
                !timed() || (marginSeconds() >= 0 && 2 * marginSeconds() < seconds),
                "The margin (-f) must be at least 0, and less than half of -D.");
        flags.require(timed() || iterations() % postList == 0, "-n must be a multiple of -l.");
        flags.require(postList == 1 || postList % cqModeration() == 0, "-l must be a multiple of -Q.");
    }

    private void refuseWhatDoesNotApply(Flags flags) {
        flags.onlyIf(!latency, "to bandwidth tests", "-b", "-l");
        flags.onlyIf(!latency || verb == Verb.SEND, "to bandwidth tests and ib_send_lat", "-Q");
        flags.onlyIf(!latency || qps == 1, "to bandwidth tests", "-q");
        flags.onlyIf(verb == Verb.SEND, "to SEND tests", "-r");
        flags.onlyIf(verb.isRdAtomic(), "to READ and atomic tests", "-o");
        flags.onlyIf(!verb.isRdAtomic() || inlineBytes == 0, "to SEND and WRITE tests", "-I");
        flags.onlyIf(verb == Verb.ATOMIC, "to atomic tests", "-A");
        flags.onlyIf(
                !(latency && verb == Verb.WRITE), "where completions announce messages, not to ib_write_lat", "-e");
        flags.onlyIf(!flags.has("-D"), "without -D", "-a");
        flags.onlyIf(flags.has("-D"), "with -D", "-f");
        flags.require(
                verb != Verb.ATOMIC || size() == ATOMIC_BYTES, "Atomics are always 8 bytes. Leave out -s and -a.");
        flags.require(
                type == QpType.RC || verb == Verb.SEND || (type == QpType.UC && verb == Verb.WRITE),
                "%s cannot carry %s. Use -c RC.".formatted(type, verb));
        flags.require(type != QpType.UC || !dataOverCm, "The connection manager has no UC. Leave out -R, or use -z.");
    }

    boolean controlOverCm() {
        return controlOverCm || dataOverCm;
    }

    boolean timed() {
        return seconds > 0;
    }

    private double marginSeconds() {
        return Objects.requireNonNullElse(marginSeconds, Math.floor(seconds / 4));
    }

    Schedule schedule() {
        return timed() ? Schedule.timed(seconds, marginSeconds()) : Schedule.counted(iterations());
    }

    private int iterations() {
        return Objects.requireNonNullElse(iterations, verb == Verb.WRITE && !latency ? 5000 : 1000);
    }

    /** Returns the size asked for, or the largest of several. */
    private long size() {
        long usual = verb == Verb.ATOMIC ? ATOMIC_BYTES : latency ? 2 : 65536;
        return allSizes ? MAX_SWEEP_BYTES : Objects.requireNonNullElse(size, usual);
    }

    /** Returns the message sizes, in rising order. On UD a size that the user did not name shrinks to one packet. */
    List<Long> sizes(Mtu mtu) {
        long largest = type == QpType.UD ? Math.min(size(), mtu.bytes()) : size();
        if (allSizes) {
            return LongStream.iterate(2, each -> each <= largest, each -> 2 * each)
                    .boxed()
                    .toList();
        }
        if (size != null && largest < size) {
            throw new ToolException(
                    "A UD message must fit the MTU, which is %d. Use a smaller -s.".formatted(mtu.bytes()));
        }
        return List.of(largest);
    }

    int sendDepth() {
        return atMostIterations(Objects.requireNonNullElse(sendDepth, latency ? 1 : 128));
    }

    /** UC and UD drop a message that finds no receive, so they get many more. */
    int receiveDepth() {
        int usual = type == QpType.RC || timed() ? 512 : 16000;
        return verb == Verb.SEND ? atMostIterations(Objects.requireNonNullElse(receiveDepth, usual)) : 0;
    }

    private int atMostIterations(int depth) {
        return timed() ? depth : Math.min(depth, iterations());
    }

    /** Returns the number of requests per signaled completion. */
    int cqModeration() {
        boolean large = size() > MAX_MODERATED_BYTES && type != QpType.UD && !allSizes && !peer.events();
        int usual = postList > 1 ? postList : large || (latency && verb != Verb.SEND) ? 1 : 100;
        return Math.min(Objects.requireNonNullElse(moderation, usual), sendDepth());
    }

    boolean reportsPeak() {
        return !noPeak && !timed() && iterations() <= MAX_ITERATIONS_WITH_PEAK;
    }

    boolean sends(boolean client) {
        return client || bidirectional || (latency && !verb.isRdAtomic());
    }

    boolean receives(boolean client) {
        return verb == Verb.SEND && sends(!client);
    }

    /**
     * Returns how long the test may make no progress. It is longer than the default if -u makes the retries take
     * longer.
     */
    Duration stallTimeout() {
        Duration allRetries = Duration.ofNanos(TimeoutCode.ackTimeoutNanos(Objects.requireNonNullElse(ackTimeout, 0)))
                .multipliedBy(10);
        return allRetries.compareTo(Watchdog.STALL_TIMEOUT) > 0 ? allRetries : Watchdog.STALL_TIMEOUT;
    }
}
