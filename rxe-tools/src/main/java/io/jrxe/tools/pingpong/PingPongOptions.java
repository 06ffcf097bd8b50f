package io.jrxe.tools.pingpong;

import io.jrxe.tools.twin.Flags;
import io.jrxe.tools.twin.PeerOptions;
import io.jrxe.verbs.QpType;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of the pingpong programs, with their defaults. Both sides must have the same, as none are exchanged. */
final class PingPongOptions {
    /** The SRQ program always exchanges this many addresses. */
    private static final int SRQ_RECORDS = 256;

    @Mixin
    final PeerOptions peer = new PeerOptions();

    @Option(
            names = {"-s", "--size"},
            paramLabel = "BYTES",
            description = "Message size (4096; UD 1024).")
    int bytes;

    @Option(
            names = {"-n", "--iters"},
            paramLabel = "N",
            description = "Number of exchanges, over all QPs (1000).")
    int iterations = 1000;

    @Option(
            names = {"-m", "--mtu"},
            paramLabel = "BYTES",
            description = "Path MTU (1024, or less if the interface needs it). Not UD.")
    @Nullable
    Integer mtuBytes;

    @Option(
            names = {"-r", "--rx-depth"},
            paramLabel = "N",
            description = "Receives to keep posted (500).")
    int receiveDepth = 500;

    @Option(
            names = {"-q", "--num-qp"},
            paramLabel = "N",
            description = "Number of QPs (16). SRQ only.")
    int qps;

    @Option(
            names = {"-g", "--gid-idx"},
            paramLabel = "N",
            description = "GID index (one that reaches the peer).")
    @Nullable
    Integer gidIndex;

    @Option(
            names = {"-l", "--sl"},
            paramLabel = "SL",
            description = "Service level, which is 0 on RoCE.")
    private int serviceLevel;

    @Option(
            names = {"-c", "--chk"},
            description = "Have the server check that the client's data arrived.")
    boolean check;

    final QpType type;
    final boolean usesSrq;

    /** Starts with the defaults of a program, such as {@code ibv_rc_pingpong}. */
    PingPongOptions(String program) {
        usesSrq = program.equals("ibv_srq_pingpong");
        type = switch (program) {
            case "ibv_uc_pingpong" -> QpType.UC;
            case "ibv_ud_pingpong" -> QpType.UD;
            default -> QpType.RC;
        };
        bytes = type == QpType.UD ? 1024 : 4096;
        qps = usesSrq ? 16 : 1;
    }

    void validate(Flags flags) {
        peer.validate(flags);
        flags.onlyIf(usesSrq, "to ibv_srq_pingpong", "-q");
        flags.onlyIf(type != QpType.UD, "to connections, not to UD", "-m");
        flags.inRange("-s", bytes, 0, Integer.MAX_VALUE);
        flags.inRange("-n", iterations, 1, Integer.MAX_VALUE);
        flags.inRange("-q", qps, 1, SRQ_RECORDS - 1);
        flags.inRange("-r", receiveDepth, qps, 16384);
        flags.isMtu("-m", Objects.requireNonNullElse(mtuBytes, 1024));
        flags.require(serviceLevel == 0, "RoCE packets carry no service level, so -l must be 0.");
    }

    /** Returns how many addresses each side writes. */
    int records() {
        return usesSrq ? SRQ_RECORDS : 1;
    }
}
