package io.jrxe.link.linux;

import io.jrxe.link.LinkOptions;
import io.jrxe.link.SendFailures;
import io.jrxe.link.SpareSocket;
import io.jrxe.observe.Cause;
import io.jrxe.port.TxQueue;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;

/**
 * Sends a port's queue with one {@code sendmmsg}. A run of equal packets to one peer is a single GSO message. The
 * kernel gives its packets IP IDs from 0, so each ICRC is computed for the packet's index in the run. Guarded by the
 * device's lock.
 */
final class BatchSender {
    /** Small enough that a packet is still in the cache when the kernel copies it. */
    private static final int TX_QUEUE_BYTES = 256 * 1024 + 2 * Packet.MAX_BYTES;

    private static final int TX_QUEUE_PACKETS = 512;
    private static final int MAX_MESSAGES = 64;
    private static final int MAX_RUN_PACKETS = 64;
    /** A run has to fit one UDP datagram over IPv4. */
    private static final int MAX_RUN_BYTES = 65_507;

    /** With more than these, all are tried afresh. */
    private static final int MAX_PEERS_WITHOUT_GSO = 4096;

    private final Libc libc = new Libc();
    private final MmsghdrArray messages = new MmsghdrArray(MAX_MESSAGES);
    private final int[] packetsInMessage = new int[MAX_MESSAGES];
    private final SocketSet sockets;
    private final LinkOptions options;
    private final SendFailures failures;
    private final boolean gso;
    /** The kernel refuses GSO for each route by itself, as under IPsec. */
    private final Set<Gid> peersWithoutGso = new HashSet<>();

    /**
     * The error of a failed GSO send, or 0. Its first packet is then sent alone, to learn whether GSO was the cause.
     */
    private int gsoError;

    BatchSender(SocketSet sockets, LinkOptions options) {
        this.sockets = sockets;
        this.options = options;
        this.failures = new SendFailures(options.warnings());
        this.gso = options.gso();
    }

    static TxQueue newTxQueue() {
        return new TxQueue(PacketBuffer.allocateDirect(TX_QUEUE_BYTES), TX_QUEUE_PACKETS);
    }

    boolean usesGso() {
        return gso && sockets.offersGso();
    }

    /** Sends as much as the queue's socket takes, and returns whether that socket has just become full. */
    boolean send(TxQueue txQueue) {
        if (txQueue.size() == 0) {
            return false;
        }
        UdpSocket socket = sockets.sender(txQueue.flow(0).source());
        if (socket == null) {
            failures.discard(txQueue, txQueue.size(), "The source is not in the GID table");
            return false;
        }

        // A socket that was full is tried with one packet, so that it costs the other ports few ICRCs.
        boolean justOne = socket.isFull();
        boolean hasRoom = true;
        UdpSocket chosen = socket;
        while (hasRoom && txQueue.size() > 0) {
            chosen = Objects.requireNonNullElse(socket.spare().current(), socket);
            int count = describe(txQueue, chosen, justOne || gsoError != 0);
            hasRoom = transmit(txQueue, chosen, socket.spare(), count)
                    || socket.spare().onFull();
            justOne = false;
        }
        gsoError = 0;
        // Nothing waits for room in a spare socket, which is tried again after a short time.
        return socket.setFull(!hasRoom && chosen.equals(socket));
    }

    /** Fills in an {@code mmsghdr} for each leading run of packets, and returns how many it filled. */
    private int describe(TxQueue txQueue, UdpSocket socket, boolean justOne) {
        boolean runs = gso && !justOne && socket.offersGso();
        int limit = justOne ? 1 : MAX_MESSAGES;
        int count = 0;
        int first = 0;
        while (first < txQueue.size() && count < limit) {
            boolean mayRun = runs
                    && (peersWithoutGso.isEmpty()
                            || !peersWithoutGso.contains(txQueue.flow(first).destination()));
            int packets = mayRun ? runLength(txQueue, first) : 1;
            describeRun(txQueue, first, packets, socket, count);
            packetsInMessage[count++] = packets;
            first += packets;
        }
        return count;
    }

    /** GSO cuts a message into pieces as long as the first, so a shorter packet can end a run but not continue it. */
    static int runLength(TxQueue txQueue, int first) {
        Flow flow = txQueue.flow(first);
        int segmentBytes = txQueue.length(first);
        int limit = Math.min(txQueue.size(), first + MAX_RUN_PACKETS);
        int bytes = segmentBytes;
        int next = first + 1;
        while (next < limit && flow.equals(txQueue.flow(next))) {
            int length = txQueue.length(next);
            bytes += length;
            if (length > segmentBytes || bytes > MAX_RUN_BYTES) {
                break;
            }
            next++;
            if (length < segmentBytes) {
                break;
            }
        }
        return next - first;
    }

    private void describeRun(TxQueue txQueue, int first, int packets, UdpSocket socket, int message) {
        for (int ipId = 0; ipId < packets; ipId++) {
            Datagram datagram = txQueue.writeIcrc(first + ipId, socket.port(), options.udpPort(), ipId);
            if (txQueue.markRecorded(first + ipId)) {
                options.tap().sent(datagram);
            }
        }
        Flow flow = txQueue.flow(first);
        int start = txQueue.start(first);
        messages.payload(message, txQueue.buffer().memory().address() + start, txQueue.start(first + packets) - start);
        messages.destination(message, flow.destination(), options.udpPort());
        if (packets > 1) {
            messages.addControl(message, UdpSocket.SOL_UDP, UdpSocket.UDP_SEGMENT, txQueue.length(first), Short.BYTES);
        }
        if (flow.trafficClass() != 0) {
            messages.addControl(
                    message, socket.ipLevel(), socket.trafficClassControl(), flow.trafficClass(), Integer.BYTES);
        }
    }

    /** Returns false if the socket is full. */
    private boolean transmit(TxQueue txQueue, UdpSocket socket, SpareSocket<UdpSocket> spare, int count) {
        int next = 0;
        while (next < count) {
            int result = messages.send(libc, socket.fd(), next, count - next);
            if (result > 0) {
                if (gsoError != 0) {
                    giveUpGso(txQueue.flow(0).destination());
                }
                for (int end = next + result; next < end; next++) {
                    spare.onSent(txQueue.flow(0).destination());
                    txQueue.sent(packetsInMessage[next]);
                }
            } else if (result == -Libc.EAGAIN) {
                return false;
            } else if (packetsInMessage[next] > 1 && (result == -Libc.EIO || result == -Libc.EINVAL)) {
                gsoError = result;
                return true;
            } else if (result != -Libc.EINTR) {
                gsoError = 0;
                failures.discard(txQueue, packetsInMessage[next++], libc.describe(result));
            }
        }
        return true;
    }

    private void giveUpGso(Gid peer) {
        options.warnings()
                .accept(Cause.of(
                        "The kernel refused segmentation offload (%s), so packets to %s now leave one by one, which is slower. "
                                + "JRXE_GSO=off does that from the start.",
                        libc.describe(gsoError), peer));
        if (peersWithoutGso.size() == MAX_PEERS_WITHOUT_GSO) {
            peersWithoutGso.clear();
        }
        peersWithoutGso.add(peer);
        gsoError = 0;
    }
}
