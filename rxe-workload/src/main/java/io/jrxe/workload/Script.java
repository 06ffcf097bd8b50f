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
final class Script {
    /** What a request can be, with how often it is. */
    enum Step {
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

        Step(int weight) {
            this.weight = weight;
        }
    }

    /** Where messages and receives are not paired in advance, every receive must fit every message. */
    private static final int COMMON_RECEIVE_BYTES = 5000;

    private static final List<Step> UC_STEPS = List.of(Step.SEND, Step.SEND, Step.WRITE, Step.WRITE_IMMEDIATE);
    private static final List<Step> RC_STEPS = Stream.of(Step.values())
            .flatMap(step -> Collections.nCopies(step.weight, step).stream())
            .toList();

    private final World world;
    private final Dice dice;
    private final Connection connection;
    private final Map<Endpoint, Window> windowsByUser = new HashMap<>();

    Script(Traffic traffic, Connection connection) {
        this.world = traffic.world;
        this.dice = world.dice;
        this.connection = connection;
    }

    void addRandomRequests(int maxCount) {
        boolean reliable = connection.ends.getFirst().type == QpType.RC;
        boolean oneWay = dice.oneIn(3);
        // Runs of one operation fill windows and resource rings in ways that a mixture rarely does.
        List<Step> all = reliable ? RC_STEPS : UC_STEPS;
        List<Step> steps = dice.oneIn(3) ? List.of(dice.pick(all), dice.pick(all)) : all;
        int count = dice.between(1, maxCount);
        int invalidAt = reliable && dice.oneIn(6) ? dice.between(0, count - 1) : -1;
        for (int i = 0; i < count; i++) {
            Endpoint from = oneWay ? connection.ends.getFirst() : dice.pick(connection.ends);
            if (i == invalidAt) {
                addInvalid(from);
            } else {
                add(from, dice.pick(steps), dice.messageBytes(connection.mtuBytes, from.target().size));
            }
        }
        addBait();
    }

    void addBait() {
        for (Endpoint end : connection.ends) {
            for (int i = 0; i < Receives.BAIT; i++) {
                end.receives.add(COMMON_RECEIVE_BYTES, end.type);
            }
        }
    }

    void add(Endpoint from, Step step, int bytes) {
        switch (step) {
            case SEND -> enqueue(from, send(from, new SendRequest(), bytes));
            case WRITE -> addWrite(from, new SendRequest(), bytes);
            case WRITE_IMMEDIATE -> addWrite(from, new SendRequest().immediate((int) dice.anyLong()), bytes);
            case READ -> addRead(from, bytes);
            case COMPARE_AND_SWAP, FETCH_AND_ADD, ATOMIC_WRITE -> addAtomic(from, step);
            case FLUSH -> addFlush(from, bytes);
            case WINDOW -> changeWindow(from, bytes);
        }
    }

    private Request send(Endpoint from, SendRequest verb, int wantedBytes) {
        int bytes = isPaired(from) ? wantedBytes : Math.min(wantedBytes, COMMON_RECEIVE_BYTES);
        if (!verb.invalidates() && dice.oneIn(3)) {
            verb.immediate((int) dice.anyLong());
        }
        Request request = carrying(world, from, verb.solicited(dice.oneIn(4)), bytes);
        expectAtPeer(from, request, bytes + dice.pick(0, 0, 1, 300));
        return request;
    }

    private void addWrite(Endpoint from, SendRequest verb, int bytes) {
        Request request = carrying(world, from, verb, bytes);
        verb.write(aim(from, request, bytes, 1));
        from.target().planStore(request, request.data);
        if (verb.hasImmediate()) {
            expectAtPeer(from, request, dice.pick(0, 16));
        }
        enqueue(from, request);
    }

    private void addRead(Endpoint from, int bytes) {
        Request request = new Request(new SendRequest());
        request.verb.read(aim(from, request, bytes, 1));
        request.buffer = from.host.memory.allocate(bytes, LocalMemory.MAX_ENTRIES);
        request.data = from.target().plannedAt(request.offset, bytes);
        enqueue(from, request);
    }

    private void addAtomic(Endpoint from, Step step) {
        Request request = new Request(new SendRequest());
        RemoteRegion at = aim(from, request, Long.BYTES, Long.BYTES);
        byte[] before = from.target().plannedAt(request.offset, Long.BYTES);
        long old = ByteBuffer.wrap(before).order(ByteOrder.nativeOrder()).getLong();
        long operand = dice.anyLong();
        long after = operand;
        if (step == Step.ATOMIC_WRITE) {
            request.verb.atomicWrite(at.address(), at.key(), operand);
        } else {
            request.buffer = from.host.memory.allocate(Long.BYTES, 1);
            request.data = before;
            if (step == Step.FETCH_AND_ADD) {
                request.verb.fetchAndAdd(at.address(), at.key(), operand);
                after = old + operand;
            } else {
                long guess = dice.oneIn(3) ? old + 1 : old;
                request.verb.compareAndSwap(at.address(), at.key(), guess, operand);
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

    private void addFlush(Endpoint from, int bytes) {
        RemoteRegion region = from.target().region.remote();
        Set<Access> placement = Set.of(Access.FLUSH_GLOBAL);
        SendRequest verb = dice.oneIn(3)
                ? new SendRequest().flushRegion(region.key(), placement)
                : new SendRequest().flush(region.address(), region.key(), bytes, placement);
        enqueue(from, new Request(verb));
    }

    /** Moves the window that {@code user} has on its peer's memory one step on: bound, revoked, bound again. */
    private void changeWindow(Endpoint user, int bytes) {
        Window window = windowsByUser.computeIfAbsent(user, _ -> new Window(world, user));
        if (!window.isBound() || window.type() == MemoryWindow.Type.TYPE_1) {
            enqueue(user.peer(), window.bind());
        } else if (dice.oneIn(2)) {
            enqueue(user.peer(), window.invalidate());
        } else {
            Request send = send(user, new SendRequest().sendAndInvalidate(window.key()), bytes);
            window.invalidateBy(send);
            enqueue(user, send);
        }
    }

    /** Chooses the range that a request acts on, and whether it gets there through the window. */
    private RemoteRegion aim(Endpoint from, Request request, int bytes, int alignment) {
        Window window = windowsByUser.get(from);
        if (window != null && window.fits(bytes) && !dice.oneIn(3)) {
            return window.aim(request, bytes, alignment);
        }
        int room = from.target().size - bytes;
        request.offset = dice.pick(0, room, dice.between(0, room), dice.between(0, Math.min(room, 32))) & -alignment;
        return from.target().region.remote().at(request.offset);
    }

    private void addInvalid(Endpoint from) {
        RemoteRegion region = from.target().region.remote();
        Window window = windowsByUser.get(from);
        int bytes = Math.max(1, dice.messageBytes(connection.mtuBytes, from.target().size));
        Request request = new Request(new SendRequest());
        request.expected = CompletionStatus.REM_ACCESS_ERR;
        switch (window != null ? dice.pick(0, 0, 0, 1, 2, 3, 4, 5, 6) : dice.between(1, 6)) {
            case 0 -> access(from, request, Objects.requireNonNull(window).misaim(request, bytes), bytes);
            case 1 -> access(from, request, RemoteRegion.of(region.address(), 0, region.key() ^ 1), bytes);
            case 2 -> access(from, request, from.target().withoutRights.remote(), bytes);
            case 3 -> {
                long address = region.address() + (dice.oneIn(2) ? -1 : region.length() - bytes + 1);
                access(from, request, RemoteRegion.of(address, 0, region.key()), bytes);
            }
            case 4 -> {
                request.verb.fetchAndAdd(region.address() + dice.between(1, 7), region.key(), 1);
                request.buffer = from.host.memory.allocate(Long.BYTES, 1);
                request.expected = CompletionStatus.REM_INV_REQ_ERR;
            }
            case 5 -> {
                (dice.oneIn(2) ? request.verb.read(region) : request.verb.write(region)).add(0x1000, bytes, 0);
                request.expected = CompletionStatus.LOC_PROT_ERR;
            }
            default -> {
                int room = isPaired(from) ? bytes - 1 : COMMON_RECEIVE_BYTES;
                request = carrying(world, from, request.verb, room + 1);
                request.expected = CompletionStatus.REM_INV_REQ_ERR;
                expectAtPeer(from, request, room);
            }
        }
        enqueue(from, request);
    }

    private void access(Endpoint from, Request request, RemoteRegion target, int bytes) {
        request.buffer = from.host.memory.allocate(bytes, LocalMemory.MAX_ENTRIES);
        if (dice.oneIn(2)) {
            request.verb.read(target);
        } else {
            request.verb.write(target);
        }
    }

    /** Makes a request with a random payload, inline or in buffers. */
    static Request carrying(World world, Endpoint from, SendRequest verb, int bytes) {
        Request request = new Request(verb);
        request.data = world.dice.bytes(bytes);
        if (bytes <= Connection.MAX_INLINE_BYTES && world.dice.oneIn(3)) {
            world.count("flag.inline");
            verb.addInline(request.data);
        } else {
            request.buffer =
                    from.host.memory.allocate(bytes, LocalMemory.MAX_ENTRIES).fill(request.data);
        }
        return request;
    }

    private static boolean isPaired(Endpoint from) {
        return from.type == QpType.RC && !from.peer().usesSrq();
    }

    private static void expectAtPeer(Endpoint from, Request request, int receiveBytes) {
        Endpoint peer = from.peer();
        peer.inbox.expect(from, request, Gid.of(peer.host.address()));
        peer.receives.add(isPaired(from) ? receiveBytes : COMMON_RECEIVE_BYTES, from.type);
    }

    private void enqueue(Endpoint from, Request request) {
        request.verb.signaled(dice.oneIn(2));
        if (from.type == QpType.RC && dice.oneIn(6)) {
            world.count("flag.fence");
            request.verb.fenced(true);
        }
        from.sends.add(request);
    }
}
