package io.jrxe.workload;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.FaultPlan;
import io.jrxe.config.FaultRule;
import io.jrxe.sim.DeviceSpec;
import io.jrxe.sim.Simulation;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.workload.RequestGenerator.RequestKind;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs a short exchange under every way of dropping or duplicating up to three of its packets, resent ones included.
 */
@Tag("slow")
class EveryThreeFaultsTest {
    private static final int MAX_FAULTS = 3;
    private static final int THREE_PACKETS = 600;

    /** The nth packet of the requester (side 0) or the responder (side 1). */
    private record Fault(int side, int nth, boolean drops) {}

    static Stream<Arguments> exchanges() {
        Stream<List<RequestKind>> alone = Stream.of(RequestKind.values())
                .filter(kind -> kind != RequestKind.WINDOW)
                .map(List::of);
        Stream<List<RequestKind>> mixed = Stream.of(
                List.of(RequestKind.WRITE, RequestKind.READ, RequestKind.SEND),
                List.of(RequestKind.READ, RequestKind.FETCH_AND_ADD, RequestKind.WRITE),
                List.of(RequestKind.FETCH_AND_ADD, RequestKind.COMPARE_AND_SWAP, RequestKind.ATOMIC_WRITE),
                List.of(RequestKind.WINDOW, RequestKind.READ, RequestKind.WINDOW));
        return Stream.concat(alone, mixed)
                .flatMap(kinds -> Stream.of(Arguments.of(kinds, true), Arguments.of(kinds, false)));
    }

    @ParameterizedTest(name = "{0}, strict {1}")
    @MethodSource("exchanges")
    void theExchangeSucceeds(List<RequestKind> kinds, boolean strict) {
        Set<Set<Fault>> tried = new HashSet<>();
        explore(kinds, strict, Set.of(), tried);

        assertThat(tried).hasSizeGreaterThan(30);
    }

    /** A fault changes which packets there are, so each run says which further faults are possible. */
    private void explore(List<RequestKind> kinds, boolean strict, Set<Fault> faults, Set<Set<Fault>> tried) {
        if (!tried.add(faults)) {
            return;
        }
        long[] packetsBySide;
        try {
            packetsBySide = run(kinds, strict, faults);
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("Under " + faults, e);
        }
        for (int side = 0; side < 2 && faults.size() < MAX_FAULTS; side++) {
            for (int nth = 1; nth <= packetsBySide[side]; nth++) {
                List<Fault> choices = List.of(new Fault(side, nth, true), new Fault(side, nth, false));
                for (Fault choice : Collections.disjoint(faults, choices) ? choices : List.<Fault>of()) {
                    Set<Fault> more = new HashSet<>(faults);
                    more.add(choice);
                    explore(kinds, strict, more, tried);
                }
            }
        }
    }

    private long[] run(List<RequestKind> kinds, boolean strict, Set<Fault> faults) {
        try (var simulation = new Simulation(1)) {
            var harness = new Harness(simulation, FaultPlan.none());
            SimulatedHost a = harness.addHost(new DeviceSpec().strict(strict));
            SimulatedHost b = harness.addHost(new DeviceSpec().strict(strict));
            TrafficPhase traffic = new TrafficPhase(harness, 0);
            QueuePair qpOnA =
                    a.createQp(new QpSpec(QpType.RC, a.cq).sendDepth(4).receiveDepth(4), a.pd::createQp);
            QueuePair qpOnB =
                    b.createQp(new QpSpec(QpType.RC, b.cq).sendDepth(4).receiveDepth(4), b.pd::createQp);
            harness.simulation.connect(
                    a.device,
                    qpOnA,
                    b.device,
                    qpOnB,
                    attributes -> attributes.pathMtu(Mtu.MTU_256).sendPsn(0xFF_FFFE));
            ConnectedQps connection = new ConnectedQps(traffic, a, qpOnA, b, qpOnB, 1024);
            RequestGenerator generator = new RequestGenerator(traffic, connection);
            QpModel requester = connection.ends.getFirst();
            kinds.forEach(
                    kind -> generator.add(requester, kind, kinds.size() == 1 ? THREE_PACKETS : THREE_PACKETS / 2));
            generator.addSpareReceives();
            harness.simulation.faults(a.device, planOf(0, faults));
            harness.simulation.faults(b.device, planOf(1, faults));

            traffic.run(/* stopEarly= */ false);
            assertThat(requester.sendQueue.requests).allMatch(request -> request.succeeded);
            return Stream.of(a, b)
                    .mapToLong(host -> host.device.counters().get("sent_pkts"))
                    .toArray();
        }
    }

    private static FaultPlan planOf(int side, Set<Fault> faults) {
        FaultPlan.Builder plan = FaultPlan.builder();
        for (Fault fault : faults) {
            if (fault.side == side) {
                plan.rule((fault.drops
                                ? FaultRule.drop(FaultRule.Traffic.ANY)
                                : FaultRule.duplicate(FaultRule.Traffic.ANY))
                        .nth(fault.nth));
            }
        }
        return plan.build();
    }
}
