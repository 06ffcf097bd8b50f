package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.Ibv;
import io.jrxe.daemon.client.Client;
import io.jrxe.daemon.client.Clients;
import io.jrxe.daemon.client.OpenFiles;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.EventLoop;
import io.jrxe.daemon.memory.MemoryBatch;
import io.jrxe.daemon.memory.ProcessBacking;
import io.jrxe.daemon.stack.Devices;
import io.jrxe.link.linux.NativeStruct;
import io.jrxe.memory.AccessFlags;
import io.jrxe.memory.Pd;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Mtu;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * Requests between QPs of the daemon's own, which take the path that a program's do, so that the JIT compiles it. They
 * have a stack of their own with no socket, and appear in no status, counter or capture.
 */
public final class WarmUpTraffic {
    private static final int MEMORY_BYTES = 256 << 10;

    /** Requests that are posted together. Only the last is signalled. */
    private record Batch(int opcode, int flags, int bytes, int requests) {}

    private static final List<Batch> BATCHES = List.of(
            new Batch(Ibv.IBV_WR_RDMA_WRITE, Ibv.IBV_SEND_INLINE, 8, 1),
            new Batch(Ibv.IBV_WR_SEND, Ibv.IBV_SEND_INLINE, 8, 1),
            new Batch(Ibv.IBV_WR_RDMA_WRITE, 0, 8, 16),
            new Batch(Ibv.IBV_WR_SEND, 0, 64, 1),
            new Batch(Ibv.IBV_WR_RDMA_READ, 0, 8, 1),
            new Batch(Ibv.IBV_WR_RDMA_WRITE_WITH_IMM, 0, 100, 2),
            new Batch(Ibv.IBV_WR_SEND, 0, 4096, 2),
            new Batch(Ibv.IBV_WR_RDMA_WRITE, 0, 20_000, 1),
            new Batch(Ibv.IBV_WR_RDMA_READ, 0, 9000, 1));

    /** These fill the window and the queues. They take long, so they come seldom. */
    private static final List<Batch> LARGE_BATCHES = List.of(
            new Batch(Ibv.IBV_WR_RDMA_WRITE, 0, 64 << 10, 24),
            new Batch(Ibv.IBV_WR_RDMA_WRITE, 0, 8, WarmUpQp.DEPTH),
            new Batch(Ibv.IBV_WR_SEND, 0, 64 << 10, 4),
            new Batch(Ibv.IBV_WR_RDMA_READ, 0, MEMORY_BYTES, 2));

    private static final int LARGE_BATCH_INTERVAL = 101;

    private final NativeStruct memory = NativeStruct.allocate(MEMORY_BYTES + 1);
    private final Devices devices;
    private final Clients clients;
    private final Client self;
    private final UverbsContext context;
    private final List<WarmUpQp> qps = new ArrayList<>();
    private int batches;

    /** Throws {@link Errno} or {@link VerbsException} if the host does not allow it. */
    public WarmUpTraffic(EventLoop loop) {
        var random = new SplittableRandom(0);
        var files = new OpenFiles(loop, random);
        devices = new Devices(loop, new MemoryBatch(), random);
        clients = new Clients(devices, files);
        self = clients.admitSelf(memory.address() + MEMORY_BYTES);
        try {
            self.beforeOpeningDevice();
            context = new UverbsContext(self, self.devices().first(), files, () -> {});
        } catch (Errno e) {
            releaseDevice();
            throw e;
        }
    }

    /** Does a small part of the work. */
    public void step() {
        if (qps.isEmpty()) {
            context.stack.run(this::connect);
            return;
        }

        boolean isIdle = true;
        for (int i = 0; i < qps.size(); i++) {
            isIdle &= qps.get(i).pollUntilEmpty();
        }
        if (isIdle) {
            postBatch();
        }
        devices.takeTurns();
    }

    /** How many batches of requests have been posted. Each waits for the one before it. */
    public int batches() {
        return batches;
    }

    private void connect() {
        Pd pd = context.pds.add(handle -> new UserPd(handle, context.pools().pds.add(new Pd()))).pd;
        int rights = AccessFlags.of(Set.of(Access.LOCAL_WRITE, Access.REMOTE_WRITE, Access.REMOTE_READ));
        ProcessBacking backing = self.registrations().register(memory.address(), MEMORY_BYTES, /* onDemand= */ false);
        int key = context.pools()
                .keys
                .register(pd, backing, memory.address(), rights)
                .key();
        var one = new WarmUpQp(context, pd, memory.address(), key);
        var other = new WarmUpQp(context, pd, memory.address(), key);
        Mtu mtu = context.device.activeMtu();
        one.connect(other, mtu);
        other.connect(one, mtu);
        qps.addAll(List.of(one, other));
    }

    private void postBatch() {
        Batch batch = ++batches % LARGE_BATCH_INTERVAL == 0
                ? LARGE_BATCHES.get(batches / LARGE_BATCH_INTERVAL % LARGE_BATCHES.size())
                : BATCHES.get(batches % BATCHES.size());
        WarmUpQp sender = qps.get(batches % 2);
        for (int left = batch.requests; left > 0; left--) {
            if (batch.opcode == Ibv.IBV_WR_SEND || batch.opcode == Ibv.IBV_WR_RDMA_WRITE_WITH_IMM) {
                qps.get(1 - batches % 2).postReceive(batch.bytes);
            }
            sender.postSend(batch.opcode, batch.flags | (left == 1 ? Ibv.IBV_SEND_SIGNALED : 0), batch.bytes);
            if (left == batch.requests) {
                sender.ringDoorbell();
            }
        }
    }

    public void close() {
        releaseDevice();
        context.rings.close();
    }

    /** Closing the stack destroys its objects. */
    private void releaseDevice() {
        self.release();
        clients.closeUnused();
    }
}
