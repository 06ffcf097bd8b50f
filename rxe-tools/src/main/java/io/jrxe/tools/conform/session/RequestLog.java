package io.jrxe.tools.conform.session;

import static io.jrxe.sim.TracePacket.ack;
import static io.jrxe.sim.TracePacket.atomicAck;
import static io.jrxe.sim.TracePacket.readResponse;

import io.jrxe.sim.TracePacket;
import io.jrxe.sim.TracePacket.Field;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Psn;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The requests that the device has sent and we have not answered, and the responses that a responder would give. */
public final class RequestLog {
    /** Our memory reads as letters, with a zero before each multiple of this, since rping takes it for a string. */
    public static final int STRING_BYTES = 1 << 16;

    /** The device resends those that do not fit. */
    public static final int MAX_UNANSWERED = 4096;

    private static final int MAX_READ_BYTES = 1 << 20;

    private final NavigableMap<Long, Request> unanswered = new TreeMap<>();
    private final int mtuBytes;
    private long oldest;
    private long end;
    private long largestWindow;
    private int msn;
    private @Nullable Request lastMessage;

    RequestLog(int firstPsn, int mtuBytes) {
        this.mtuBytes = mtuBytes;
        this.oldest = firstPsn;
        this.end = firstPsn;
    }

    /** Gives a packet its place, and keeps it if it is new. */
    Request add(Received received) {
        long position = Psn.positionNear(oldest, received.psn());
        long readBytes =
                received.opcode() == Opcode.RC_READ_REQUEST ? received.packet().get(Field.DMA_LENGTH) : 0;
        if (readBytes > MAX_READ_BYTES) {
            throw new Untestable("The device READs more than 1 MiB at once. Have it send smaller messages.");
        }
        var request = new Request(received, position, position + Psn.packetsFor(readBytes, mtuBytes));
        if (position >= oldest && at(position) == null && unanswered.size() < MAX_UNANSWERED) {
            unanswered.put(position, request);
        }
        end = Math.max(end, request.end());
        largestWindow = Math.max(largestWindow, Math.min(end - oldest, MAX_UNANSWERED));
        return request;
    }

    /** The first copy of the unanswered request that covers a position, or null if none has come. */
    public @Nullable Request at(long position) {
        Map.Entry<Long, Request> entry = unanswered.floorEntry(position);
        return entry != null && entry.getValue().covers(position) ? entry.getValue() : null;
    }

    public Collection<Request> unanswered() {
        return Collections.unmodifiableCollection(unanswered.values());
    }

    /** The position of the oldest request that is not answered, whether or not it has come. */
    public long oldest() {
        return oldest;
    }

    /** The position after all that the device has sent. */
    public long end() {
        return end;
    }

    /** The most PSNs that have been unanswered at once. */
    public long largestWindow() {
        return largestWindow;
    }

    public int msn() {
        return msn & Psn.MASK;
    }

    /** The last packet of the last message that was answered. */
    @Nullable
    Request lastMessage() {
        return lastMessage;
    }

    /** Notes that the requests before a position are answered. */
    public void answeredUntil(long position) {
        for (Request request : unanswered.headMap(position).values()) {
            if (request.opcode().endsMessage()) {
                msn++;
            }
            // An empty WRITE is a keep-alive, and no turn of its program.
            boolean isKeepAlive =
                    request.opcode() == Opcode.RC_WRITE_ONLY && request.packet().get(Field.PAYLOAD_BYTES) == 0;
            if (request.opcode().endsMessage() && !isKeepAlive) {
                lastMessage = request;
            }
        }
        unanswered.headMap(position).clear();
        oldest = Math.max(oldest, position);
    }

    /** The responses to a request, or to a duplicate of one. */
    public List<TracePacket> responsesTo(Request request) {
        long messages = unanswered.headMap(request.end()).values().stream()
                .filter(each -> each.opcode().endsMessage())
                .count();
        long msnAfter = (msn + messages) & Psn.MASK;
        if (request.isData()) {
            return List.of(
                    ack().psn(Psn.of(Math.max(request.position(), oldest - 1))).with(Field.MSN, msnAfter));
        }
        if (request.opcode().has(Header.ATOMIC_ETH)) {
            return List.of(atomicAck(0).psn(request.psn()).with(Field.MSN, msnAfter));
        }
        int packets = (int) (request.end() - request.position());
        return IntStream.range(0, packets)
                .mapToObj(index -> {
                    TracePacket response =
                            readResponse().psn(request.psn() + index).payload(memoryFor(request, index));
                    if (index == packets - 1) {
                        return (index == 0 ? response : response.last()).with(Field.MSN, msnAfter);
                    }
                    return index == 0 ? response.first().with(Field.MSN, msnAfter) : response.middle();
                })
                .toList();
    }

    private byte[] memoryFor(Request request, int index) {
        long offset = (long) index * mtuBytes;
        long length =
                request.opcode() == Opcode.RC_READ_REQUEST ? request.packet().get(Field.DMA_LENGTH) : 0;
        long address = request.packet().get(Field.REMOTE_ADDRESS) + offset;
        byte[] bytes = new byte[(int) Math.min(mtuBytes, length - offset)];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (address + i + 1) % STRING_BYTES == 0 ? 0 : (byte) ('a' + Math.floorMod(address + i, 26));
        }
        return bytes;
    }
}
