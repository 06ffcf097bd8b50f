package io.jrxe.workload;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Plans the requests of one connection, and works out in advance what each must do. */
final class RequestGenerator {
    /** The kinds of request, with their relative frequencies. */
    enum RequestKind {
        SEND(5),
        WRITE(5),
        WRITE_IMMEDIATE(2),
        READ(5),
        COMPARE_AND_SWAP(1),
        FETCH_AND_ADD(2),
        ATOMIC_WRITE(1),
        FLUSH(1),
        WINDOW(2);

        private final int weight;

        RequestKind(int weight) {
            this.weight = weight;
        }
    }

    /** Where messages and receives are not paired in advance, every receive must fit every message. */
    private static final int COMMON_RECEIVE_BYTES = 5000;

    private static final List<RequestKind> UC_KINDS =
            List.of(RequestKind.SEND, RequestKind.SEND, RequestKind.WRITE, RequestKind.WRITE_IMMEDIATE);
    private static final List<RequestKind> RC_KINDS = Stream.of(RequestKind.values())
            .flatMap(kind -> Collections.nCopies(kind.weight, kind).stream())
            .toList();

    private final Harness harness;
    private final SeededRandom random;
    private final ConnectedQps connection;
    private final Map<QpModel, MemoryWindowModel> windowsByUser = new HashMap<>();

    RequestGenerator(TrafficPhase traffic, ConnectedQps connection) {
        this.harness = traffic.harness;
        this.random = harness.random;
        this.connection = connection;
    }

    void addRandomRequests(int maxCount) {
        boolean reliable = connection.ends.getFirst().type == QpType.RC;
        boolean oneWay = random.oneIn(3);
        // Runs of one operation fill the send window and the responder resources, which a mixture rarely does.
        List<RequestKind> all = reliable ? RC_KINDS : UC_KINDS;
        List<RequestKind> kinds = random.oneIn(3) ? List.of(random.pick(all), random.pick(all)) : all;
        int count = random.between(1, maxCount);
        int invalidAt = reliable && random.oneIn(6) ? random.between(0, count - 1) : -1;
        for (int i = 0; i < count; i++) {
            QpModel from = oneWay ? connection.ends.getFirst() : random.pick(connection.ends);
            if (i == invalidAt) {
                addInvalid(from);
            } else {
                add(from, random.pick(kinds), random.messageBytes(connection.mtuBytes, from.target().size));
            }
        }
        addSpareReceives();
    }

    void addSpareReceives() {
        for (QpModel end : connection.ends) {
            for (int i = 0; i < ReceiveQueueModel.SPARE_RECEIVES; i++) {
                end.receiveQueue.add(COMMON_RECEIVE_BYTES, end.type);
            }
        }
    }

    void add(QpModel from, RequestKind kind, int bytes) {
        switch (kind) {
            case SEND -> enqueue(from, send(from, new SendRequest(), bytes));
            case WRITE -> addWrite(from, new SendRequest(), bytes);
            case WRITE_IMMEDIATE -> addWrite(from, new SendRequest().immediate((int) random.nextLong()), bytes);
            case READ -> addRead(from, bytes);
            case COMPARE_AND_SWAP, FETCH_AND_ADD, ATOMIC_WRITE -> addAtomic(from, kind);
            case FLUSH -> addFlush(from, bytes);
            case WINDOW -> changeWindow(from, bytes);
        }
    }

    private PlannedRequest send(QpModel from, SendRequest wr, int wantedBytes) {
        int bytes = hasDedicatedReceives(from) ? wantedBytes : Math.min(wantedBytes, COMMON_RECEIVE_BYTES);
        if (!wr.invalidates() && random.oneIn(3)) {
            wr.immediate((int) random.nextLong());
        }
        PlannedRequest request = withPayload(harness, from, wr.solicited(random.oneIn(4)), bytes);
        expectAtPeer(from, request, bytes + random.pick(0, 0, 1, 300));
        return request;
    }

    private void addWrite(QpModel from, SendRequest wr, int bytes) {
        PlannedRequest request = withPayload(harness, from, wr, bytes);
        wr.write(chooseTarget(from, request, bytes, 1));
        from.target().planStore(request, request.data);
        if (wr.hasImmediate()) {
            expectAtPeer(from, request, random.pick(0, 16));
        }
        enqueue(from, request);
    }

    private void addRead(QpModel from, int bytes) {
        PlannedRequest request = new PlannedRequest(new SendRequest());
        request.wr.read(chooseTarget(from, request, bytes, 1));
        request.buffer = from.host.memory.allocate(bytes, LocalMemory.MAX_ENTRIES);
        request.data = from.target().plannedAt(request.offset, bytes);
        enqueue(from, request);
    }

    private void addAtomic(QpModel from, RequestKind kind) {
        PlannedRequest request = new PlannedRequest(new SendRequest());
        RemoteRegion at = chooseTarget(from, request, Long.BYTES, Long.BYTES);
        byte[] before = from.target().plannedAt(request.offset, Long.BYTES);
        long old = ByteBuffer.wrap(before).order(ByteOrder.nativeOrder()).getLong();
        long operand = random.nextLong();
        long after = operand;
        if (kind == RequestKind.ATOMIC_WRITE) {
            request.wr.atomicWrite(at.address(), at.key(), operand);
        } else {
            request.buffer = from.host.memory.allocate(Long.BYTES, 1);
            request.data = before;
            if (kind == RequestKind.FETCH_AND_ADD) {
                request.wr.fetchAndAdd(at.address(), at.key(), operand);
                after = old + operand;
            } else {
                long guess = random.oneIn(3) ? old + 1 : old;
                request.wr.compareAndSwap(at.address(), at.key(), guess, operand);
                after = guess == old ? operand : old;
            }
        }
        from.target()
                .planStore(
                        request,
                        ByteBuffer.allocate(Long.BYTES)
                                .order(ByteOrder.nativeOrder())
                                .putLong(after)
                                .array());
        enqueue(from, request);
    }

    private void addFlush(QpModel from, int bytes) {
        RemoteRegion region = from.target().region.remote();
        Set<Access> placement = Set.of(Access.FLUSH_GLOBAL);
        SendRequest wr = random.oneIn(3)
                ? new SendRequest().flushRegion(region.key(), placement)
                : new SendRequest().flush(region.address(), region.key(), bytes, placement);
        enqueue(from, new PlannedRequest(wr));
    }

    /** Binds the window that {@code user} has on its peer's memory, or invalidates it if it is a bound type 2. */
    private void changeWindow(QpModel user, int bytes) {
        MemoryWindowModel window = windowsByUser.computeIfAbsent(user, _ -> new MemoryWindowModel(harness, user));
        if (!window.isBound() || window.type() == MemoryWindow.Type.TYPE_1) {
            enqueue(user.peer(), window.bind());
        } else if (random.oneIn(2)) {
            enqueue(user.peer(), window.invalidate());
        } else {
            PlannedRequest send = send(user, new SendRequest().sendAndInvalidate(window.key()), bytes);
            window.invalidateBy(send);
            enqueue(user, send);
        }
    }

    /** Chooses the range that a request acts on, and whether it gets there through the window. */
    private RemoteRegion chooseTarget(QpModel from, PlannedRequest request, int bytes, int alignment) {
        MemoryWindowModel window = windowsByUser.get(from);
        if (window != null && window.fits(bytes) && !random.oneIn(3)) {
            return window.chooseTarget(request, bytes, alignment);
        }
        int room = from.target().size - bytes;
        request.offset =
                random.pick(0, room, random.between(0, room), random.between(0, Math.min(room, 32))) & -alignment;
        return from.target().region.remote().at(request.offset);
    }

    private void addInvalid(QpModel from) {
        RemoteRegion region = from.target().region.remote();
        MemoryWindowModel window = windowsByUser.get(from);
        int bytes = Math.max(1, random.messageBytes(connection.mtuBytes, from.target().size));
        PlannedRequest request = new PlannedRequest(new SendRequest());
        request.expected = CompletionStatus.REM_ACCESS_ERR;
        switch (window != null ? random.pick(0, 0, 0, 1, 2, 3, 4, 5, 6) : random.between(1, 6)) {
            case 0 -> access(from, request, Objects.requireNonNull(window).chooseInvalidTarget(request, bytes), bytes);
            case 1 -> access(from, request, RemoteRegion.of(region.address(), 0, region.key() ^ 1), bytes);
            case 2 -> access(from, request, from.target().withoutRights.remote(), bytes);
            case 3 -> {
                long address = region.address() + (random.oneIn(2) ? -1 : region.length() - bytes + 1);
                access(from, request, RemoteRegion.of(address, 0, region.key()), bytes);
            }
            case 4 -> {
                request.wr.fetchAndAdd(region.address() + random.between(1, 7), region.key(), 1);
                request.buffer = from.host.memory.allocate(Long.BYTES, 1);
                request.expected = CompletionStatus.REM_INV_REQ_ERR;
            }
            case 5 -> {
                (random.oneIn(2) ? request.wr.read(region) : request.wr.write(region)).add(0x1000, bytes, 0);
                request.expected = CompletionStatus.LOC_PROT_ERR;
            }
            default -> {
                int room = hasDedicatedReceives(from) ? bytes - 1 : COMMON_RECEIVE_BYTES;
                request = withPayload(harness, from, request.wr, room + 1);
                request.expected = CompletionStatus.REM_INV_REQ_ERR;
                expectAtPeer(from, request, room);
            }
        }
        enqueue(from, request);
    }

    private void access(QpModel from, PlannedRequest request, RemoteRegion target, int bytes) {
        request.buffer = from.host.memory.allocate(bytes, LocalMemory.MAX_ENTRIES);
        if (random.oneIn(2)) {
            request.wr.read(target);
        } else {
            request.wr.write(target);
        }
    }

    /** Makes a request with a random payload, inline or in buffers. */
    static PlannedRequest withPayload(Harness harness, QpModel from, SendRequest wr, int bytes) {
        PlannedRequest request = new PlannedRequest(wr);
        request.data = harness.random.bytes(bytes);
        if (bytes <= ConnectedQps.MAX_INLINE_BYTES && harness.random.oneIn(3)) {
            harness.count("flag.inline");
            wr.addInline(request.data);
        } else {
            request.buffer =
                    from.host.memory.allocate(bytes, LocalMemory.MAX_ENTRIES).fill(request.data);
        }
        return request;
    }

    private static boolean hasDedicatedReceives(QpModel from) {
        return from.type == QpType.RC && !from.peer().usesSrq();
    }

    private static void expectAtPeer(QpModel from, PlannedRequest request, int receiveBytes) {
        QpModel peer = from.peer();
        peer.expectedMessages.expect(from, request, Gid.of(peer.host.address()));
        peer.receiveQueue.add(hasDedicatedReceives(from) ? receiveBytes : COMMON_RECEIVE_BYTES, from.type);
    }

    private void enqueue(QpModel from, PlannedRequest request) {
        request.wr.signaled(random.oneIn(2));
        if (from.type == QpType.RC && random.oneIn(6)) {
            harness.count("flag.fence");
            request.wr.fenced(true);
        }
        from.sendQueue.add(request);
    }
}
