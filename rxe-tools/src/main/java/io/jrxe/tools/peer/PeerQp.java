package io.jrxe.tools.peer;

import io.jrxe.device.raw.FramePeer;
import io.jrxe.device.raw.ManualQps;
import io.jrxe.tools.cli.ToolException;
import io.jrxe.tools.peer.PeerCommand.Request;
import io.jrxe.tools.twin.LocalGid;
import io.jrxe.tools.twin.QpAddress;
import io.jrxe.tools.twin.QpSetup;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.TimeoutCode;
import java.io.PrintWriter;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The one QP of {@code jrxe peer}. It serves the peer all along, and sends what the options ask for. */
final class PeerQp {
    private static final Set<Access> REMOTE_RIGHTS =
            Set.of(Access.REMOTE_WRITE, Access.REMOTE_READ, Access.REMOTE_ATOMIC);
    private static final int READ_DEPTH = 128;
    private static final Duration POLL_INTERVAL = Duration.ofMillis(5);

    /** If our last response is lost, the peer resends and needs another. Its ACK timeout is taken to be ours. */
    private static final int LINGER_TIMEOUTS = 3;

    private static final Duration MIN_LINGER = Duration.ofMillis(200);
    private static final Duration MAX_LINGER = Duration.ofSeconds(30);

    private final PeerCommand options;
    private final Device device;
    private final PrintWriter out;
    private final QpAddress own;
    private final QpAddress peer;
    private final MemoryRegion region;
    private final CompletionQueue cq;
    private final CompletionBatch batch;
    private final QueuePair qp;
    private final @Nullable FramePeer frames;
    private long receivesPosted;
    private long posted;
    private final AtomicLong completed = new AtomicLong();

    PeerQp(PeerCommand options, Device device, MemorySegment memory, LocalGid gid, Gid peerGid, PrintWriter out) {
        this.options = options;
        this.device = device;
        this.out = out;
        this.own = options.numbers.own(gid.gid());
        this.peer = options.numbers.peer(peerGid);
        this.frames = FramePeer.of(device).orElse(null);
        ManualQps.fixNumbers(device, own.qpNumber(), (int) options.key);
        ProtectionDomain pd = device.allocatePd();
        Set<Access> rights = EnumSet.copyOf(REMOTE_RIGHTS);
        rights.add(Access.LOCAL_WRITE);
        this.region = pd.register(memory, options.address, rights);
        this.cq = device.createCq(options.depth + options.receives);
        this.batch = cq.newBatch(64);
        var spec = new QpSpec(QpType.RC, cq)
                .sendDepth(options.depth)
                .receiveDepth(Math.max(1, options.receives))
                .signalAll(true);
        this.qp = QpSetup.create(pd, spec, REMOTE_RIGHTS);
        while (receivesPosted < options.receives) {
            postReceive();
        }
        var attributes = new QpSetup.ConnectAttributes(
                options.link.mtu(), options.ackTimeout, READ_DEPTH, Math.min(options.depth, READ_DEPTH));
        QpSetup.connect(qp, own, peer, gid.routeTo(peerGid), attributes);
    }

    String describe() {
        RemoteRegion target = options.numbers.peerMemory(0);
        return String.format(
                Locale.ROOT,
                "Local: %s, QP 0x%06x, first PSN %d, rkey 0x%x, %d bytes at 0x%x%nPeer:  %s, QP 0x%06x, first PSN %d%s",
                own.gid(),
                qp.number(),
                own.psn(),
                region.remote().key(),
                region.remote().length(),
                options.address,
                peer.gid(),
                peer.qpNumber(),
                peer.psn(),
                options.request == null || options.request == Request.SEND
                        ? ""
                        : ", rkey 0x%x at 0x%x".formatted(target.key(), target.address()));
    }

    /** Runs until the count is reached, or a peer on frames has left. Throws if the QP fails, or at the limit. */
    void run(Duration limit) {
        long start = System.nanoTime();
        while (options.count == 0 || done() < options.count) {
            // What the peer sent before it left has been executed by the time that its leaving shows.
            boolean hasLeft = frames != null && frames.hasLeft();
            postRequests();
            if (poll() > 0 || (options.count > 0 && done() >= options.count)) {
                continue;
            }
            if (hasLeft && options.count == 0) {
                return;
            } else if (hasLeft) {
                throw unfinished("The peer closed the frame socket");
            } else if (System.nanoTime() - start > limit.toNanos()) {
                throw unfinished("--timeout has passed");
            }
        }
        if (options.request == null) {
            linger();
        }
    }

    private long done() {
        return options.request == null ? served() : completed.get();
    }

    private long served() {
        return ManualQps.executedRequests(device, qp.number());
    }

    private ToolException unfinished(String event) {
        return new ToolException("%s after %s%s. Run with -v to see every packet."
                .formatted(event, messages(done()), options.count == 0 ? "" : " of " + options.count));
    }

    private void postRequests() {
        while (options.request != null
                && posted - completed.get() < options.depth
                && (options.count == 0 || posted < options.count)) {
            long offset = offsetOf(posted++);
            RemoteRegion target =
                    options.numbers.peerMemory(options.memoryBytes).at(offset);
            var request = new SendRequest().add(region, offset, options.size);
            switch (options.request) {
                case WRITE -> request.write(target);
                case READ -> request.read(target);
                case SEND -> request.send();
            }
            qp.postSend(options.immediate == null ? request : request.immediate(options.immediate.intValue()));
        }
    }

    private void postReceive() {
        long offset = offsetOf(receivesPosted++);
        qp.postReceive(new ReceiveRequest().id(offset).add(region, offset, options.size));
    }

    private long offsetOf(long message) {
        return options.size == 0 ? 0 : message % (options.memoryBytes / options.size) * options.size;
    }

    /** Returns how many completions it has taken. */
    private int poll() {
        int completions = cq.poll(batch, POLL_INTERVAL);
        for (int i = 0; i < completions; i++) {
            WorkCompletion completion = batch.get(i).orThrow();
            switch (completion.operation()) {
                case RECEIVE -> onReceived("SEND", completion, " at 0x%x".formatted(options.address + completion.id()));
                case RECEIVE_WRITE_IMMEDIATE -> onReceived("WRITE", completion, "");
                default -> completed.incrementAndGet();
            }
        }
        for (AsyncEvent event = device.asyncEvents().poll();
                event != null;
                event = device.asyncEvents().poll()) {
            if (qp.query().state() == QpState.ERR) {
                throw new ToolException(event.explain());
            }
        }
        return completions;
    }

    private void onReceived(String operation, WorkCompletion completion, String where) {
        out.printf(
                "Received a %s of %d bytes%s%s.%n",
                operation,
                completion.length(),
                where,
                completion.hasImmediate() ? ", with immediate 0x%x".formatted(completion.immediate()) : "");
        postReceive();
    }

    private void linger() {
        long lingerNanos = Math.clamp(
                LINGER_TIMEOUTS * TimeoutCode.ackTimeoutNanos(options.ackTimeout),
                MIN_LINGER.toNanos(),
                MAX_LINGER.toNanos());
        long packets = -1;
        long quietSince = System.nanoTime();
        while (System.nanoTime() - quietSince < lingerNanos && (frames == null || frames.isAttached())) {
            poll();
            long sent = qp.counters().getOrDefault("sent_pkts", 0L);
            // New requests show that the peer has its answers, and would keep us here for ever.
            if (served() > options.count) {
                return;
            }
            if (sent != packets || (frames != null && frames.isBehind())) {
                packets = sent;
                quietSince = System.nanoTime();
            }
        }
        poll();
    }

    /** How much of the memory, from its start, the messages should have covered. */
    long coveredBytes() {
        long messages = options.count > 0 ? options.count : Math.max(1, done());
        return options.size == 0 ? 0 : Math.min(messages, options.memoryBytes / options.size) * options.size;
    }

    String summary() {
        String served = "Served " + messages(served()) + ".";
        return options.request == null
                ? served
                : "Completed %d %s%s of %d bytes.%s"
                        .formatted(
                                done(),
                                options.request,
                                done() == 1 ? "" : "s",
                                options.size,
                                served() == 0 ? "" : " " + served);
    }

    private static String messages(long count) {
        return count + (count == 1 ? " message" : " messages");
    }
}
