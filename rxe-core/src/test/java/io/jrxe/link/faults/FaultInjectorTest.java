package io.jrxe.link.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.jrxe.config.FaultPlan;
import io.jrxe.port.TxQueue;
import io.jrxe.time.Timers;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import io.jrxe.wire.PacketSink;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FaultInjectorTest {
    private static final Flow FLOW = new Flow(Gid.of(1, 1), Gid.of(1, 2), 0);
    private static final long MILLISECOND = 1_000_000;

    private final TxQueue txQueue = new TxQueue(PacketBuffer.wrap(new byte[8 * Packet.MAX_BYTES]), 8);
    private final Timers timers = new Timers();
    private final List<Integer> arrived = new ArrayList<>();
    private int damaged;
    private PacketSink sink;

    @Test
    void randomLossHasItsShareAndItsBursts() {
        follow("loss=10%,burst=5,seed=1");
        send(0, 50_000);

        assertThat(arrived.size()).isBetween(44_400, 45_600);
        for (int i = 1; i < arrived.size(); i++) {
            assertThat((arrived.get(i) - arrived.get(i - 1) - 1) % 5).isZero();
        }
    }

    @Test
    void oneSeedGivesTheSameFaults() {
        List<List<Integer>> runs = new ArrayList<>();
        for (int seed : new int[] {1, 1, 2}) {
            arrived.clear();
            follow("loss=20%,duplicate=20%,seed=" + seed);
            send(0, 100);
            runs.add(List.copyOf(arrived));
        }
        assertThat(runs.get(0)).isEqualTo(runs.get(1)).isNotEqualTo(runs.get(2));
    }

    @Test
    void reorderingLosesNothing() {
        follow("reorder=30%,seed=1");
        send(0, 1000);
        advanceTo(MILLISECOND);

        List<Integer> inOrder = IntStream.range(0, 1000).boxed().toList();
        assertThat(arrived).isNotEqualTo(inOrder).containsExactlyInAnyOrderElementsOf(inOrder);
    }

    @Test
    void aDelayKeepsTheOrderThroughASmallSendQueue() {
        follow("delay=5ms");
        send(0, 100);
        advanceTo(5 * MILLISECOND - 1);
        assertThat(arrived).isEmpty();

        advanceTo(6 * MILLISECOND);
        assertThat(arrived).hasSize(100).isSorted();
    }

    @Test
    void theDelayLineIsBounded() {
        follow("delay=1ms");
        send(0, DelayLine.MAX_PACKETS + 10);
        advanceTo(100 * MILLISECOND);

        assertThat(arrived).hasSize(DelayLine.MAX_PACKETS);
    }

    @Test
    void everyCorruptedPacketFailsItsIcrc() {
        follow("corrupt=100%,seed=1");
        send(0, 2000);

        assertThat(damaged).isEqualTo(2000);
    }

    @Test
    void aPartitionHeals() {
        follow("partition=1ms..2ms");
        for (int step = 0; step < 3; step++) {
            advanceTo(step * MILLISECOND);
            send(step, step + 1);
        }
        assertThat(arrived).containsExactly(0, 2);
    }

    @Test
    void rulesActOnTheirOwnPacketsOnly() {
        follow("drop=send:nth=2..3,drop=write,drop=send:qp=99,duplicate=any:psn=4,delay=send:nth=1:by=1ms");
        send(0, 6);
        advanceTo(MILLISECOND);

        assertThat(arrived).containsExactly(3, 4, 4, 5, 0);
    }

    @Test
    void rulesSelectByAddressAndCanReorderOrDuplicateLate() {
        follow("drop=any:from=[0:0:0:1::2],drop=any:to=10.0.0.1,drop=any:from=[0:0:0:1::1]:to=[0:0:0:1::2]:nth=6,"
                + "reorder=send:nth=1:by=2,duplicate=send:psn=3:by=2ms");
        send(0, 6);
        advanceTo(2 * MILLISECOND - 1);
        assertThat(arrived).containsExactly(1, 2, 0, 3, 4);

        advanceTo(2 * MILLISECOND);
        assertThat(arrived).endsWith(4, 3);
    }

    @Test
    void onlyTheNthCallFails() {
        FaultInjector faults = injectorOf("fail=create:nth=2,fail=post:nth=1");
        faults.beforeCreate("PD");
        assertThatThrownBy(() -> faults.beforeCreate("QP")).hasMessageContainingAll("QP", "fail=create:nth=2");
        faults.beforeCreate("QP");
        assertThatThrownBy(faults::beforePost).isInstanceOf(VerbsException.class);
        faults.beforePost();
    }

    @Test
    void lossAloneAllocatesNothing() {
        follow("loss=5%");
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        write(0);
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int psn = 0; psn < 100_000; psn++) {
            write(psn);
            txQueue.sent(txQueue.size());
        }
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(20_000);
    }

    private void follow(String plan) {
        sink = injectorOf(plan).around(txQueue);
    }

    private FaultInjector injectorOf(String text) {
        FaultPlan plan = FaultPlan.parse(text);
        var injector = new FaultInjector(timers);
        injector.setPlan(new ActivePlan(plan, plan.seed().orElse(1), timers.now(), null));
        return injector;
    }

    private void send(int fromPsn, int untilPsn) {
        for (int psn = fromPsn; psn < untilPsn; psn++) {
            write(psn);
            drain();
        }
    }

    private void write(int psn) {
        sink.begin(FLOW, Opcode.RC_SEND_ONLY, 17, psn, 0);
        sink.commit();
    }

    private void advanceTo(long nanos) {
        while (timers.nextDeadline() <= nanos) {
            timers.advanceTo(timers.nextDeadline());
            timers.fireDue(timers.now());
            drain();
        }
        timers.advanceTo(nanos);
    }

    private void drain() {
        for (; txQueue.size() > 0; txQueue.sent(1)) {
            Datagram datagram = txQueue.writeIcrc(0, Packet.UDP_PORT, 0);
            if (new Icrc().verify(datagram) == Icrc.MISMATCH) {
                damaged++;
            } else {
                arrived.add(datagram.buffer().bytes().getInt(datagram.start() + 8));
            }
        }
    }
}
