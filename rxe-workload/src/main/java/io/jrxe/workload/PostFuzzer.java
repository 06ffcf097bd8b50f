package io.jrxe.workload;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressHandle;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.SharedReceiveQueue;
import io.jrxe.verbs.WorkRequest;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Posts random work requests. Most are valid, so that the fuzzer's queue pairs carry traffic. The keys and QP numbers
 * that they name are the fuzzer's own, since a request aimed at the model's objects could rightly change them.
 */
final class PostFuzzer {
    private static final int MULTICAST_QP = 0xFF_FFFF;

    private final SeededRandom random;
    private final FuzzedObjects objects;
    private final CallChecker calls;
    private final FuzzScheduler scheduler;

    PostFuzzer(SeededRandom random, FuzzedObjects objects, CallChecker calls, FuzzScheduler scheduler) {
        this.random = random;
        this.objects = objects;
        this.calls = calls;
        this.scheduler = scheduler;
    }

    void step(FuzzedDevice device) {
        QueuePair qp = objects.pick(device.qps);
        switch (random.between(0, 16)) {
            case 0, 1, 2, 3 -> postReceives(qp);
            case 4, 5, 6, 7 -> bindWindow(qp);
            case 8 -> postWithNull(qp, objects.pick(device.windows));
            default -> postSends(qp);
        }
    }

    /** Fills both queues of a queue pair that has just been connected. */
    void startTraffic(QueuePair qp) {
        postReceives(qp);
        scheduler.shortly(() -> postSends(qp));
    }

    private void postReceives(QueuePair qp) {
        FuzzedDevice device = objects.ownerOf(qp);
        SharedReceiveQueue srq =
                random.oneIn(10) ? objects.pick(device.srqs) : qp.spec().srq();
        for (int i = random.between(1, 4); i > 0; i--) {
            ReceiveRequest request = new ReceiveRequest();
            addBuffers(request, device, random.oneIn(8) ? randomLength() : MemoryFuzzer.REGION_BYTES);
            if (srq == null || random.oneIn(20)) {
                calls.post("post_recv", List.of(request), () -> qp.postReceive(request), qp);
            } else {
                calls.post("post_srq_recv", List.of(request), () -> srq.postReceive(request), srq);
            }
        }
    }

    private void postSends(QueuePair qp) {
        FuzzedDevice remote = peerOf(qp).map(objects::ownerOf).orElseGet(() -> random.pick(objects.devices));
        List<SendRequest> requests = new ArrayList<>();
        for (int i = random.pick(0, 1, 1, 2, 3, 6); i > 0; i--) {
            requests.add(randomRequest(qp, remote, objects.pick(remote.regions).remote()));
        }
        if (random.oneIn(3)) {
            calls.post("post_send_list", requests, () -> qp.postSend(requests), qp);
        } else {
            requests.forEach(request -> post(qp, request));
        }
    }

    private void post(QueuePair qp, SendRequest request) {
        calls.post(
                "post_send",
                List.of(request),
                () -> qp.postSend(request),
                qp,
                Objects.requireNonNullElse(request.window(), qp),
                Objects.requireNonNullElse(request.addressHandle(), qp));
    }

    /** Binds a window, with rights that its memory may be unable to honour, and has the peer use it. */
    void bindWindow(QueuePair qp) {
        FuzzedDevice device = objects.ownerOf(qp);
        MemoryWindow window = objects.pickArgument(device, owner -> owner.windows);
        MemoryRegion region = objects.pick(device.regions);
        Set<Access> rights = random.subsetOf(Access.class);
        if (!random.oneIn(4)) {
            rights.remove(Access.ZERO_BASED);
            rights.addAll(EnumSet.of(Access.REMOTE_READ, Access.REMOTE_WRITE));
        }
        int key = random.oneIn(20) ? window.nextKey() ^ 0x100 : window.nextKey();
        long offset = Math.min(region.length(), random.pick(0, 0, 8, 3));
        long length = random.oneIn(10) ? 0 : region.length() - offset;
        post(qp, new SendRequest().bindWindow(window, key, rights).add(region, offset, length));
        RemoteRegion target =
                RemoteRegion.of(rights.contains(Access.ZERO_BASED) ? 0 : region.address() + offset, length, key);
        peerOf(qp)
                .ifPresent(peer -> scheduler.shortly(() -> {
                    for (int i = random.between(1, 3); i > 0; i--) {
                        post(peer, randomRequest(peer, device, target));
                    }
                }));
    }

    @SuppressWarnings("NullAway") // Passing null is the point.
    private void postWithNull(QueuePair qp, MemoryWindow window) {
        SendRequest request = new SendRequest().signaled(true);
        List<Runnable> mistakes = List.of(
                () -> request.bindWindow(null, window.nextKey(), Set.of()),
                () -> request.bindWindow(window, window.nextKey(), null),
                () -> request.flush(0, 0, 0, null),
                () -> request.to(null, 1, QpFuzzer.Q_KEY));
        calls.callWithNull(random.pick(mistakes));
        calls.postWithNull(qp, request);
    }

    private Optional<QueuePair> peerOf(QueuePair qp) {
        return calls.get("query_qp", qp::query, qp)
                .flatMap(attributes -> Optional.ofNullable(attributes.addressVector())
                        .flatMap(path -> objects.deviceAt(path.destination()))
                        .flatMap(remote -> remote.qps.stream()
                                .filter(candidate -> candidate.number() == attributes.destinationQp())
                                .findFirst()));
    }

    private SendRequest randomRequest(QueuePair qp, FuzzedDevice remote, RemoteRegion target) {
        FuzzedDevice local = objects.ownerOf(qp);
        QpType type =
                random.oneIn(25) ? random.pick(QpType.values()) : qp.spec().type();
        long address = target.address() + (random.oneIn(15) ? random.pick(-8, 1, MemoryFuzzer.REGION_BYTES) : 0);
        int key = target.key();
        SendRequest request = new SendRequest()
                .signaled(!random.oneIn(4))
                .solicited(random.oneIn(4))
                .fenced(random.oneIn(8));
        int lastChoice = switch (type) {
            case UD -> 0;
            case UC -> 4;
            case RC -> 14;
        };
        switch (random.between(0, lastChoice)) {
            case 0, 1 -> addPayload(request, local);
            case 2, 3 -> addPayload(request.write(address, key), local);
            case 4 -> request.invalidate(objects.pick(local.windows).remoteKey());
            case 5 ->
                addPayload(
                        request.sendAndInvalidate(objects.pick(remote.windows).remoteKey()), local);
            case 6, 7, 8 -> addBuffers(request.read(address, key), local, randomLength());
            case 9 -> addBuffers(request.compareAndSwap(address, key, 0, 1), local, Long.BYTES);
            case 10 -> addBuffers(request.fetchAndAdd(address, key, 1), local, Long.BYTES);
            case 11 -> request.atomicWrite(address, key, random.nextLong());
            default -> makeFlush(request, address, key);
        }
        if (type == QpType.UD) {
            AddressHandle handle = objects.pickArgument(local, owner -> owner.addressHandles);
            int qpNumber = objects.deviceAt(handle.destination())
                    .map(device -> objects.pick(device.qps).number())
                    .orElse(MULTICAST_QP);
            request.to(handle, random.oneIn(15) ? random.pick(0, 1, MULTICAST_QP) : qpNumber, QpFuzzer.Q_KEY);
        }
        return request;
    }

    private void makeFlush(SendRequest request, long address, int key) {
        Set<Access> placement = random.oneIn(10)
                ? random.subsetOf(Access.class)
                : Set.of(random.oneIn(2) ? Access.FLUSH_GLOBAL : Access.FLUSH_PERSISTENT);
        long length = random.orOutOfRange(Long.BYTES);
        request.flush(address, key, length, placement);
        if (random.oneIn(3)) {
            request.flushRegion(key, placement);
        }
    }

    private void addPayload(SendRequest request, FuzzedDevice device) {
        if (random.oneIn(4)) {
            request.immediate(1);
        }
        if (random.oneIn(6)) {
            request.addInline(random.bytes(random.pick(1, 64, 65)));
        } else {
            addBuffers(request, device, randomLength());
        }
    }

    /** Now and then there are too many buffers, or one lies outside its region. The region may be closed or foreign. */
    private void addBuffers(WorkRequest<?> request, FuzzedDevice device, int bytes) {
        MemoryRegion region = objects.pickArgument(device, owner -> owner.regions);
        switch (random.between(0, 39)) {
            case 0 -> request.add(region.address(), random.pick(List.of(1L << 31, 0xFFFF_FFFFL)), region.localKey());
            case 1 -> request.add(region.address() - 1, bytes, region.localKey());
            case 2 -> {
                for (int i = random.pick(0, 2, 33); i > 0; i--) {
                    request.add(region.address(), bytes, region.localKey());
                }
            }
            default -> request.add(region, 0, Math.min(bytes, region.length()));
        }
    }

    private int randomLength() {
        return random.pick(0, 8, 100, 200, 1025, MemoryFuzzer.REGION_BYTES - Long.BYTES);
    }
}
