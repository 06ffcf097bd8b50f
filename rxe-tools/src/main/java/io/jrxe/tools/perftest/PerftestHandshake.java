package io.jrxe.tools.perftest;

import io.jrxe.tools.cli.ToolException;
import io.jrxe.tools.twin.SideChannel;
import io.jrxe.verbs.Mtu;
import java.time.Duration;
import java.util.List;

/** perftest's exchanges up to the start of its traffic, for a side that has no QPs of the device's. */
public final class PerftestHandshake {
    /** The page size that perftest assumes unless a side has a larger one. A buffer has at least so many bytes. */
    public static final int MIN_BUFFER_BYTES = PerftestResources.CYCLE_BYTES;

    private PerftestHandshake() {}

    /** The MTU that both sides use, and the peer's QPs. */
    public record Result(Mtu mtu, List<QpRecord> peer) {}

    /**
     * Runs the exchanges of a program such as {@code ib_write_bw}, with its barriers where {@link PerftestSession} has
     * them.
     *
     * @param limit how long to wait for each of the peer's items
     */
    public static Result run(
            String program, boolean isClient, SideChannel channel, Mtu mtu, List<QpRecord> own, Duration limit) {
        boolean isSend = Verb.of(program) == Verb.SEND;
        var control = new ControlProtocol(channel, bytes -> read(channel, bytes, limit), isClient, /* binary= */ false);
        Mtu agreed = control.open(mtu).mtu();
        if (program.endsWith("_lat") && !isSend) {
            control.exchange(own.getFirst());
        }
        List<QpRecord> peer = own.stream().map(control::exchange).toList();
        PerftestSession.requireDistinct(peer);
        if (isSend) {
            control.exchange(own.getFirst());
        }
        own.forEach(control::exchange);
        control.exchange(own.getFirst());
        return new Result(agreed, peer);
    }

    private static byte[] read(SideChannel channel, int bytes, Duration limit) {
        byte[] item = new byte[bytes];
        long start = System.nanoTime();
        while (!channel.read(item)) {
            if (System.nanoTime() - start > limit.toNanos()) {
                throw new ToolException(
                        "The peer has stopped in the middle of perftest's handshake. Check that it is the program that --program names, with no -R or -z.");
            }
        }
        return item;
    }
}
