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
final class Datagrams {
    private static final int Q_KEY = 0x1234_5678;
    /** In a request, this stands for the sender's own Q_Key. */
    private static final int OWN_Q_KEY = 0x8000_0000;

    private static final int MULTICAST_QP = 0xFF_FFFF;
    private static final int RECEIVE_DEPTH = 32;

    private final World world;
    private final Dice dice;
    private final Gid group;
    private final int mtuBytes;
    private final List<Endpoint> endpoints = new ArrayList<>();
    private final List<Endpoint> members = new ArrayList<>();

    Datagrams(Traffic traffic) {
        world = traffic.world;
        dice = world.dice;
        group = Gid.of(InetAddress.ofLiteral(
                world.hosts.getFirst().address() instanceof Inet4Address ? "239.1.2.3" : "ff0e::123"));
        mtuBytes = world.hosts.stream()
                .mapToInt(host -> host.device.activeMtu(0).bytes())
                .min()
                .orElseThrow();
        for (Host host : world.hosts) {
            for (int i = dice.between(1, 2); i > 0; i--) {
                addEndpoint(traffic, host);
            }
        }
    }

    private void addEndpoint(Traffic traffic, Host host) {
        QpSpec spec =
                new QpSpec(QpType.UD, host.cq).sendDepth(dice.pick(1, 4, 32)).receiveDepth(RECEIVE_DEPTH);
        QueuePair qp = host.createQp(spec, host.pd::createQp);
        qp.modify(new QpAttributes().state(QpState.INIT).qKey(Q_KEY));
        qp.modify(new QpAttributes().state(QpState.RTR));
        qp.modify(new QpAttributes().state(QpState.RTS).sendPsn(dice.psn()));
        Endpoint endpoint = new Endpoint(traffic, host, qp);
        endpoints.add(endpoint);
        endpoint.receives.add(Grh.BYTES + mtuBytes, QpType.UD);
        if (dice.oneIn(2)) {
            qp.attachMulticast(group);
            members.add(endpoint);
            AtomicBoolean attached = new AtomicBoolean(true);
            AutoCloseable attachment = () -> {
                if (attached.getAndSet(false)) {
                    qp.detachMulticast(group);
                }
            };
            world.resources.adopt(attachment, qp);
        }
    }

    void addRandomSends(int count) {
        for (int i = 0; i < count; i++) {
            Endpoint from = dice.pick(endpoints);
            Endpoint to = dice.pick(endpoints);
            boolean multicast = dice.oneIn(3);
            int qKey = dice.oneIn(10) ? Q_KEY + 1 : dice.pick(Q_KEY, OWN_Q_KEY);
            Gid destination = multicast ? group : Gid.of(to.host.address());
            ProtectionDomain pd = from.host.pd;
            AddressHandle handle =
                    world.resources.create(() -> pd.createAddressHandle(new AddressVector(destination)), pd);
            SendRequest verb = new SendRequest()
                    .to(handle, multicast ? MULTICAST_QP : to.qp.number(), qKey)
                    .signaled(dice.oneIn(2));
            if (dice.oneIn(3)) {
                verb.immediate((int) dice.anyLong());
            }
            Request request = Script.carrying(world, from, verb, dice.messageBytes(mtuBytes, mtuBytes));
            from.sends.add(request);
            world.count(multicast ? "flag.multicast" : "flag.unicast");
            for (Endpoint receiver : multicast ? members : List.of(to)) {
                receiver.receives.add(Grh.BYTES + mtuBytes, QpType.UD);
                if (qKey != Q_KEY + 1) {
                    receiver.inbox.expect(from, request, destination);
                }
            }
        }
    }
}
