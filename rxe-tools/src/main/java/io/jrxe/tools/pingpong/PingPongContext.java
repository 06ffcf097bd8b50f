package io.jrxe.tools.pingpong;

import io.jrxe.tools.cli.ToolException;
import io.jrxe.tools.twin.LocalGid;
import io.jrxe.tools.twin.Poller;
import io.jrxe.tools.twin.QpAddress;
import io.jrxe.tools.twin.QpSetup;
import io.jrxe.tools.twin.SideChannel;
import io.jrxe.tools.twin.Watchdog;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Grh;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.SharedReceiveQueue;
import java.io.PrintWriter;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One side of a ping-pong: its buffer, which it both sends and receives into, and its queue pairs. */
final class PingPongContext {
    private static final int PAGE_BYTES = 4096;
    private static final byte FILLER = 0x7B;
    private static final byte[] DONE = "done\0".getBytes(StandardCharsets.US_ASCII);

    private final PingPongOptions options;
    private final ProtectionDomain pd;
    private final PrintWriter out;
    private final Watchdog watchdog;
    private final Poller poller;
    private final MemorySegment payload;
    private final SendRequest message;
    private final List<QueuePair> qps;
    private final Runnable postReceive;

    PingPongContext(PingPongOptions options, Device device, Arena arena, Watchdog watchdog, PrintWriter out) {
        this.options = options;
        this.watchdog = watchdog;
        this.out = out;
        ProtectionDomain domain = device.allocatePd();
        pd = domain;
        poller = new Poller(device, options.receiveDepth + options.qps, options.peer.events());

        long header = options.type == QpType.UD ? Grh.BYTES : 0;
        MemoryRegion region = pd.register(arena.allocate(header + options.bytes, PAGE_BYTES), Access.LOCAL_WRITE);
        payload = region.memory().asSlice(header).fill(options.usesSrq && options.peer.isClient() ? 0 : FILLER);
        message = new SendRequest().add(region, header, options.bytes);
        ReceiveRequest receive =
                new ReceiveRequest().id(PingPongLoop.RECEIVE_ID).add(region.slice());

        SharedReceiveQueue srq = options.usesSrq ? pd.createSrq(options.receiveDepth, 1) : null;
        QpSpec spec = new QpSpec(options.type, poller.cq())
                .sendDepth(1)
                .receiveDepth(options.receiveDepth)
                .srq(srq);
        qps = Stream.generate(() -> QpSetup.create(domain, spec, Set.of()))
                .limit(options.qps)
                .toList();
        QueuePair first = qps.getFirst();
        postReceive = srq == null ? () -> first.postReceive(receive) : () -> srq.postReceive(receive);
        for (int i = 0; i < options.receiveDepth; i++) {
            postReceive.run();
        }
    }

    /**
     * Exchanges addresses and connects the QPs. The server replies only once its QPs are ready, so the client may then
     * send.
     */
    void connect(SideChannel channel) {
        LocalGid gid = LocalGid.toward(pd.device(), channel.peer(), "-g", options.gidIndex);
        Mtu mtu = pathMtu(gid);
        List<QpAddress> own =
                qps.stream().map(qp -> QpAddress.of(qp, gid.gid())).toList();
        own.forEach(each -> out.println(
                "  local address:  " + QpAddressFormat.describe(each, options.type == QpType.UD ? ':' : ',')));
        byte[] ownItem = QpAddressFormat.encode(own, options.records());
        if (options.peer.isClient()) {
            channel.write(ownItem);
        }
        List<QpAddress> peer = QpAddressFormat.decode(watchdog.await(channel, ownItem.length));
        if (peer.size() != own.size()) {
            throw new ToolException(
                    "The peer has %d QPs, and this side %d. Give both the same -q.".formatted(peer.size(), own.size()));
        }
        for (int i = 0; i < qps.size(); i++) {
            AddressVector route = gid.routeTo(peer.get(i).gid());
            QpSetup.connect(
                    qps.get(i),
                    own.get(i),
                    peer.get(i),
                    route,
                    new QpSetup.ConnectAttributes(mtu, QpSetup.ACK_TIMEOUT_CODE, 1, 1));
            if (options.type == QpType.UD) {
                message.to(pd.createAddressHandle(route), peer.get(i).qpNumber(), QpSetup.Q_KEY);
            }
        }
        if (options.peer.isClient()) {
            channel.write(DONE);
        } else {
            channel.write(ownItem);
            if (!Arrays.equals(watchdog.await(channel, DONE.length), DONE)) {
                throw SideChannel.protocolMismatch("the word 'done'");
            }
        }
        peer.forEach(each -> out.println("  remote address: " + QpAddressFormat.describe(each, ',')));
    }

    /** The MTU is not exchanged, so the default stays the stock one where that fits. */
    private Mtu pathMtu(LocalGid gid) {
        int active = gid.activeMtu().bytes();
        int mtu = Objects.requireNonNullElse(options.mtuBytes, Math.min(1024, active));
        if (mtu > active || (options.type == QpType.UD && options.bytes > active)) {
            throw new ToolException("A packet from %s carries %d bytes at most. Use a smaller %s on both sides."
                    .formatted(gid.gid(), active, mtu > active ? "-m" : "-s"));
        }
        return Mtu.ofBytes(mtu);
    }

    void runTest() {
        var loop = new PingPongLoop(poller, qps, message, postReceive, options.iterations);
        if (options.check && options.peer.isClient()) {
            pageStarts().forEach(at -> payload.set(ValueLayout.JAVA_BYTE, at, (byte) 0));
        }
        long startNanos = System.nanoTime();
        if (options.peer.isClient()) {
            loop.postFirstSends();
        }
        poller.run(loop, watchdog);
        double micros = (System.nanoTime() - startNanos) / 1e3;
        long bytes = 2L * options.bytes * options.iterations;
        out.printf(
                Locale.ROOT, "%d bytes in %.2f seconds = %.2f Mbit/sec%n", bytes, micros / 1e6, bytes * 8.0 / micros);
        out.printf(
                Locale.ROOT,
                "%d iters in %.2f seconds = %.2f usec/iter%n",
                options.iterations,
                micros / 1e6,
                micros / options.iterations);
    }

    /** With {@code -c} the client clears the first byte of each page. Reports those that the server finds otherwise. */
    boolean dataIsValid() {
        if (!options.check || options.peer.isClient()) {
            return true;
        }
        long[] invalid = pageStarts()
                .filter(at -> payload.get(ValueLayout.JAVA_BYTE, at) != 0)
                .toArray();
        for (long at : invalid) {
            out.println("invalid data in page " + at / PAGE_BYTES);
        }
        return invalid.length == 0;
    }

    private LongStream pageStarts() {
        return LongStream.iterate(0, at -> at < options.bytes, at -> at + PAGE_BYTES);
    }
}
