package io.jrxe.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.EnumSet;

/** A simulated device with one queue pair and one region, for tests that need no more. */
record Node(Device device, ProtectionDomain pd, CompletionQueue cq, QueuePair qp, MemoryRegion region) {
    static final int REGION_BYTES = 16 << 10;

    static Node on(Device device, QpType type) {
        ProtectionDomain pd = device.allocatePd();
        CompletionQueue cq = device.createCq(1024);
        MemorySegment memory = Arena.ofAuto().allocate(REGION_BYTES, Long.BYTES);
        MemoryRegion region =
                pd.register(memory, EnumSet.complementOf(EnumSet.of(Access.ZERO_BASED, Access.FLUSH_PERSISTENT)));
        return new Node(device, pd, cq, pd.createQp(new QpSpec(type, cq)), region);
    }

    static Node on(Device device) {
        return on(device, QpType.RC);
    }

    void connect(Simulation simulation, Node other) {
        simulation.connect(device, qp, other.device, other.qp);
    }

    void post(SendRequest request) {
        assertThat(qp.postSend(request.signaled(true))).isTrue();
    }

    WorkCompletion take() {
        return cq.take(Duration.ofDays(2));
    }

    WorkCompletion write(Node other, int bytes) {
        post(new SendRequest().write(other.region.remote()).add(region, 0, bytes));
        return take();
    }
}
