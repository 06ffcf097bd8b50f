package io.jrxe.tools.conform;

import io.jrxe.tools.cli.ToolException;
import io.jrxe.tools.conform.connect.ManualTarget;
import io.jrxe.tools.conform.connect.PerftestProgram;
import io.jrxe.tools.conform.connect.PerftestTarget;
import io.jrxe.tools.conform.connect.Reach;
import io.jrxe.tools.conform.connect.Reset;
import io.jrxe.tools.conform.connect.RpingTarget;
import io.jrxe.tools.conform.session.Connection;
import io.jrxe.tools.conform.session.RequestLog;
import io.jrxe.tools.conform.session.Target;
import io.jrxe.tools.conform.session.Tester;
import io.jrxe.tools.peer.LinkFlags;
import io.jrxe.tools.peer.QpNumbers;
import io.jrxe.tools.peer.Quantity;
import io.jrxe.tools.twin.Flags;
import io.jrxe.tools.twin.QpSetup;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.wire.Opcode.Kind;
import io.jrxe.wire.TimeoutCode;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.EnumSet;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that say where the device under test is, and what its QP is like. */
final class TargetFlags {
    private static final int PERFTEST_PORT = 18_515;
    private static final int RPING_PORT = 7174;
    private static final int RPING_SIZE = 64;
    private static final int MANUAL_RECEIVE_BYTES = 4096;
    private static final int MAX_QPS = 1024;

    /** What a QP that is given by its numbers takes. */
    enum Service {
        WRITE,
        READ,
        ATOMIC,
        SEND,
        RNR
    }

    /** What it sends. */
    enum Traffic {
        WRITE,
        READ,
        ATOMIC,
        SEND
    }

    @Option(
            names = "--perftest",
            paramLabel = "HOST",
            description = "Test the responder behind a perftest server there.")
    private @Nullable String perftestHost;

    @Option(names = "--perftest-client", description = "Wait for a perftest client, and test its requester.")
    private boolean awaitsClient;

    @Option(names = "--rping", paramLabel = "HOST", description = "Test both roles behind an rping server there.")
    private @Nullable String rpingHost;

    @Option(names = "--peer", paramLabel = "IP", description = "Test a QP there that is given by its numbers.")
    private @Nullable InetAddress peer;

    @Option(
            names = "--reset",
            paramLabel = "COMMAND",
            description =
                    "A shell command that gives the device a new QP. With --peer it runs before each scenario, and otherwise before each connection.")
    private @Nullable String reset;

    @Option(names = "--program", paramLabel = "NAME", description = "The perftest program. The default is ib_write_bw.")
    private String program = "ib_write_bw";

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description = "The port of perftest or rping, if it is not their default.")
    private @Nullable Integer port;

    @Option(names = "--qps", paramLabel = "N", description = "The -q of the perftest server. The default is 1.")
    private int qps = 1;

    @Option(
            names = "--size",
            paramLabel = "BYTES",
            converter = Quantity.class,
            description =
                    "The -s of perftest or the -S of rping, if it is not their default. With --peer, the size of the device's receives, by default 4096.")
    private @Nullable Long size;

    @Option(
            names = "--ack-timeout",
            paramLabel = "CODE",
            description = "The ACK timeout of the device's requester, as perftest's -u. The default is 14.")
    private int ackTimeout = QpSetup.ACK_TIMEOUT_CODE;

    @Option(names = "--retry-count", paramLabel = "N", description = "Its retry count. The default is 7.")
    private int retryCount = 7;

    @Option(names = "--rnr-retry", paramLabel = "N", description = "Its RNR retry count. The default is 7.")
    private int rnrRetryCount = 7;

    @Mixin
    private final QpNumbers numbers = new QpNumbers();

    @Option(
            names = "--peer-memory",
            paramLabel = "BYTES",
            converter = Quantity.class,
            description = "The exact size of the peer's memory. Without it, three MTUs are used.")
    private @Nullable Long memoryBytes;

    @Option(
            names = "--peer-serves",
            paramLabel = "LIST",
            split = ",",
            hideParamSyntax = true,
            description =
                    "What the peer's QP takes, of write, read, atomic, and either send or, if it has no receives, rnr. The default is write.")
    private Set<Service> services = EnumSet.of(Service.WRITE);

    @Option(
            names = "--peer-sends",
            paramLabel = "write|read|atomic|send",
            description = "The peer sends these without end. Test its requester, and not its responder.")
    private @Nullable Traffic traffic;

    @Option(
            names = "--read-depth",
            paramLabel = "N",
            description = "With --peer, how many READs and atomics may be outstanding. The default is 1.")
    private int readDepth = 1;

    void check(Flags flags) {
        boolean isPerftest = perftestHost != null || awaitsClient;
        flags.require(
                Stream.of(perftestHost != null, awaitsClient, rpingHost != null, peer != null)
                                .filter(given -> given)
                                .count()
                        == 1,
                "Say where the device is, with one of --perftest HOST, --perftest-client, --rping HOST and --peer IP.");
        flags.onlyIf(isPerftest, "to perftest", "--program");
        flags.onlyIf(peer == null, "to perftest and rping", "--port");
        flags.onlyIf(peer != null, "with --peer", QpNumbers.FLAGS.toArray(String[]::new));
        flags.onlyIf(peer != null, "with --peer", "--peer-sends", "--read-depth");
        flags.onlyIf(
                peer != null && traffic == null,
                "with --peer, and not with --peer-sends",
                "--peer-serves",
                "--peer-memory");
        flags.onlyIf(!isPerftest, "to --peer and --rping, since perftest always has 7", "--retry-count", "--rnr-retry");
        flags.require(
                PerftestProgram.NAMES.matcher(program).matches(),
                "--program must be ib_write_bw, ib_send_bw, ib_read_bw or ib_atomic_bw, or one of them with _lat, but is '%s'."
                        .formatted(program));
        flags.onlyIf(
                perftestHost != null && perftest().hasPassiveServer(),
                "to a perftest server that never looks at its QPs, such as ib_write_bw's",
                "--qps");
        numbers.check(flags);
        flags.inRange("--port", Objects.requireNonNullElse(port, 1), 1, 0xFFFF);
        flags.inRange("--qps", qps, 1, MAX_QPS);
        flags.inRange(
                "--size",
                Objects.requireNonNullElse(size, (long) RPING_SIZE),
                rpingHost != null ? 26 : 1,
                rpingHost != null ? RequestLog.STRING_BYTES - 1 : 1 << 30);
        flags.inRange("--ack-timeout", ackTimeout, 0, TimeoutCode.MAX);
        flags.inRange("--retry-count", retryCount, 0, 7);
        flags.inRange("--rnr-retry", rnrRetryCount, 0, 7);
        flags.inRange("--read-depth", readDepth, 1, 255);
        flags.inRange("--peer-memory", Objects.requireNonNullElse(memoryBytes, 8L), 8, 1L << 39);
        flags.require(
                !services.containsAll(Set.of(Service.SEND, Service.RNR)),
                "--peer-serves can have send or rnr, but not both: rnr means that no receive is posted.");
        flags.require(!services.equals(Set.of(Service.RNR)), "--peer-serves needs write, read or atomic beside rnr.");
    }

    private PerftestProgram perftest() {
        return new PerftestProgram(program, size == null ? PerftestProgram.defaultSize(program) : size.intValue());
    }

    Target open(Device device, LinkFlags link, Tester tester, PrintWriter out) throws IOException {
        var reach = new Reach(device, link, tester, new Reset(reset, tester.timing()));
        var retries = new Connection.Retries(ackTimeout, retryCount, rnrRetryCount);
        if (peer != null) {
            return traffic == null
                    ? new ManualTarget(reach, peer, numbers, responder(link.mtu()), null)
                    : new ManualTarget(reach, peer, numbers, null, requester(traffic, retries));
        }
        if (rpingHost != null) {
            var server = new InetSocketAddress(
                    InetAddress.getByName(rpingHost), Objects.requireNonNullElse(port, RPING_PORT));
            return new RpingTarget(reach, server, size == null ? RPING_SIZE : size.intValue(), retries);
        }
        int tcpPort = Objects.requireNonNullElse(port, PERFTEST_PORT);
        if (perftestHost != null) {
            return PerftestTarget.ofServer(
                    reach,
                    perftest(),
                    new InetSocketAddress(InetAddress.getByName(perftestHost), tcpPort),
                    qps,
                    retries);
        }
        if (perftest().isPingPong() && perftest().size() > link.mtu().bytes()) {
            throw new ToolException(
                    "--size must fit one packet for %s. Test longer messages with its _bw program.".formatted(program));
        }
        Target target = PerftestTarget.ofClient(reach, perftest(), new InetSocketAddress(tcpPort), retries);
        out.printf("Waiting for %s on TCP port %d.%n", program, tcpPort);
        return target;
    }

    private Connection.Responder responder(Mtu mtu) {
        Set<Access> rights = EnumSet.noneOf(Access.class);
        OptionalInt receiveBytes = OptionalInt.empty();
        for (Service service : services) {
            switch (service) {
                case WRITE -> rights.add(Access.REMOTE_WRITE);
                case READ -> rights.add(Access.REMOTE_READ);
                case ATOMIC -> rights.add(Access.REMOTE_ATOMIC);
                case SEND -> receiveBytes = OptionalInt.of(size == null ? MANUAL_RECEIVE_BYTES : size.intValue());
                case RNR -> receiveBytes = OptionalInt.of(0);
            }
        }
        RemoteRegion memory = numbers.peerMemory(Objects.requireNonNullElse(memoryBytes, 3L * mtu.bytes()));
        return new Connection.Responder(
                rights, Set.of(), rights.isEmpty() ? null : memory, memoryBytes != null, receiveBytes, readDepth);
    }

    private Connection.Requester requester(Traffic sent, Connection.Retries retries) {
        Kind kind = switch (sent) {
            case WRITE -> Kind.WRITE;
            case READ -> Kind.READ;
            case ATOMIC -> Kind.FETCH_AND_ADD;
            case SEND -> Kind.SEND;
        };
        return new Connection.Requester(Set.of(kind), retries, readDepth, Connection.Prompter.NONE);
    }
}
