package io.jrxe.tools.bench;

import io.jrxe.tools.twin.LocalGid;
import io.jrxe.tools.twin.QpAddress;
import io.jrxe.tools.twin.QpSetup;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/** Measures the memory and CPU time that idle, connected QPs cost. */
final class IdleQps {
    static final String MEMORY = "memory-each";
    static final String CPU = "cpu";

    private static final int DEPTH = 16;

    private IdleQps() {}

    /** Makes RC queue pairs, connected two by two, with full receive queues. They last as long as the device. */
    static void create(Device device, int count) {
        if (count == 0) {
            return;
        }
        ProtectionDomain pd = device.allocatePd();
        QpSpec spec =
                new QpSpec(QpType.RC, device.createCq(DEPTH)).sendDepth(DEPTH).receiveDepth(DEPTH);
        var receive = new ReceiveRequest()
                .add(pd.register(new byte[64], Access.LOCAL_WRITE).slice());
        LocalGid gid = LocalGid.at(device, 0);
        var attributes = new QpSetup.ConnectAttributes(gid.activeMtu(), QpSetup.ACK_TIMEOUT_CODE, DEPTH, DEPTH);
        for (int made = 0; made < count; made += 2) {
            List<QueuePair> ends = List.of(QpSetup.create(pd, spec, Set.of()), QpSetup.create(pd, spec, Set.of()));
            List<QpAddress> addresses =
                    ends.stream().map(qp -> QpAddress.of(qp, gid.gid())).toList();
            for (int end = 0; end < 2; end++) {
                QpSetup.connect(
                        ends.get(end), addresses.get(end), addresses.get(1 - end), gid.routeTo(gid.gid()), attributes);
                for (int i = 0; i < DEPTH; i++) {
                    ends.get(end).postReceive(receive);
                }
            }
        }
    }

    /**
     * Returns the memory per QP in kilobytes, and the percentage of a core that the Java threads use while the QPs are
     * idle.
     */
    static Map<String, Double> measure(Device device, int count, double seconds)
            throws IOException, InterruptedException {
        long bytesBefore = bytesInUse();
        create(device, count);
        long bytes = bytesInUse() - bytesBefore;
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long[] ids = threads.getAllThreadIds();
        LongSupplier cpuNanos =
                () -> LongStream.of(ids).map(threads::getThreadCpuTime).sum() - threads.getCurrentThreadCpuTime();
        long cpuBefore = cpuNanos.getAsLong();
        Thread.sleep((long) (seconds * 1000));
        double cores = Math.max(0, cpuNanos.getAsLong() - cpuBefore) / (seconds * 1e9);
        return Map.of(MEMORY, bytes / 1000.0 / count, CPU, 100 * cores);
    }

    /**
     * Returns the live heap plus the resident anonymous memory. The whole heap is resident from the start, so the
     * difference between two readings counts nothing twice.
     */
    private static long bytesInUse() throws IOException {
        System.gc();
        long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        return heap
                + 1024
                        * Long.parseLong(BenchHost.procField("/proc/self/status", "RssAnon")
                                .orElse("0")
                                .replace(" kB", ""));
    }
}
