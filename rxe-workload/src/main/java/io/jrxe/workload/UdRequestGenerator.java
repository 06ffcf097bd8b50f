package io.jrxe.workload;

import io.jrxe.verbs.AddressHandle;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Grh;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** A UD queue pair on every host, some of them in a multicast group, and sends among them. */
final class UdRequestGenerator {
    private static final int Q_KEY = 0x1234_5678;
    /** In a request, this stands for the sender's own Q_Key. */
    private static final int OWN_Q_KEY = 0x8000_0000;

    private static final int MULTICAST_QP = 0xFF_FFFF;
    private static final int RECEIVE_DEPTH = 32;

    private final Harness harness;
    private final SeededRandom random;
    private final Gid group;
    private final int mtuBytes;
    private final List<QpModel> qpModels = new ArrayList<>();
    private final List<QpModel> members = new ArrayList<>();

    UdRequestGenerator(TrafficPhase traffic) {
        harness = traffic.harness;
        random = harness.random;
        group = Gid.of(InetAddress.ofLiteral(
                harness.hosts.getFirst().address() instanceof Inet4Address ? "239.1.2.3" : "ff0e::123"));
        mtuBytes = harness.hosts.stream()
                .mapToInt(host -> host.device.activeMtu(0).bytes())
                .min()
                .orElseThrow();
        for (SimulatedHost host : harness.hosts) {
            for (int i = random.between(1, 2); i > 0; i--) {
                addQp(traffic, host);
            }
        }
    }

    private void addQp(TrafficPhase traffic, SimulatedHost host) {
        QpSpec spec =
                new QpSpec(QpType.UD, host.cq).sendDepth(random.pick(1, 4, 32)).receiveDepth(RECEIVE_DEPTH);
        QueuePair qp = host.createQp(spec, host.pd::createQp);
        qp.modify(new QpAttributes().state(QpState.INIT).qKey(Q_KEY));
        qp.modify(new QpAttributes().state(QpState.RTR));
        qp.modify(new QpAttributes().state(QpState.RTS).sendPsn(random.psn()));
        QpModel qpModel = new QpModel(traffic, host, qp);
        qpModels.add(qpModel);
        qpModel.receiveQueue.add(Grh.BYTES + mtuBytes, QpType.UD);
        if (random.oneIn(2)) {
            qp.attachMulticast(group);
            members.add(qpModel);
            AtomicBoolean attached = new AtomicBoolean(true);
            AutoCloseable attachment = () -> {
                if (attached.getAndSet(false)) {
                    qp.detachMulticast(group);
                }
            };
            harness.objects.track(attachment, qp);
        }
    }

    void addRandomSends(int count) {
        for (int i = 0; i < count; i++) {
            QpModel from = random.pick(qpModels);
            QpModel to = random.pick(qpModels);
            boolean multicast = random.oneIn(3);
            int qKey = random.oneIn(10) ? Q_KEY + 1 : random.pick(Q_KEY, OWN_Q_KEY);
            Gid destination = multicast ? group : Gid.of(to.host.address());
            ProtectionDomain pd = from.host.pd;
            AddressHandle handle =
                    harness.objects.create(() -> pd.createAddressHandle(new AddressVector(destination)), pd);
            SendRequest wr = new SendRequest()
                    .to(handle, multicast ? MULTICAST_QP : to.qp.number(), qKey)
                    .signaled(random.oneIn(2));
            if (random.oneIn(3)) {
                wr.immediate((int) random.nextLong());
            }
            PlannedRequest request =
                    RequestGenerator.withPayload(harness, from, wr, random.messageBytes(mtuBytes, mtuBytes));
            from.sendQueue.add(request);
            harness.count(multicast ? "flag.multicast" : "flag.unicast");
            for (QpModel receiver : multicast ? members : List.of(to)) {
                receiver.receiveQueue.add(Grh.BYTES + mtuBytes, QpType.UD);
                if (qKey != Q_KEY + 1) {
                    receiver.expectedMessages.expect(from, request, destination);
                }
            }
        }
    }
}
