package io.jrxe.tools.perftest;

import io.jrxe.tools.twin.Watchdog;
import io.jrxe.verbs.AddressHandle;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.DatagramTarget;
import io.jrxe.verbs.cm.PortSpace;
import java.io.IOException;
import java.util.Objects;

/** Connects a test's queue pairs through the connection manager, for {@code -R}. */
final class CmLanes {
    private final Plan plan;
    private final Rig rig;
    private final CmDialer dialer;

    CmLanes(Plan plan, Rig rig) throws IOException {
        this.plan = plan;
        this.rig = rig;
        dialer = new CmDialer(
                rig.pd().device(),
                plan.type == QpType.UD ? PortSpace.UDP : PortSpace.TCP,
                plan.peer.rendezvous(),
                plan.verb.fetches() ? rig.readDepth() : 0,
                this::createQp);
    }

    /** Connects them all, between two barriers. */
    void connect(Runnable barrier) throws InterruptedException {
        if (plan.peer.isClient()) {
            barrier.run();
            for (int i = 0; i < plan.qps; i++) {
                CmDialer.Connection connection = dialer.connect();
                rig.adopt(i, connection.qp());
                if (connection.target() != null) {
                    introduce(rig.lane(i), connection.target());
                }
            }
        } else {
            try (var listener = dialer.listen(plan.qps)) {
                barrier.run();
                for (int i = 0; i < plan.qps; i++) {
                    int index = i;
                    CmId id = listener.acceptNext(qp -> rig.adopt(index, qp)).id();
                    if (plan.type == QpType.UD && plan.sends(false)) {
                        awaitIntroduction(rig.lane(i), id);
                    }
                }
            }
        }
        barrier.run();
    }

    private QueuePair createQp(CmId id) {
        if (plan.ackTimeout != null) {
            id.ackTimeout(plan.ackTimeout);
        }
        return id.createQp(rig.pd(), rig.spec());
    }

    /** A UD look-up tells the server nothing. If it is to send too, it needs our QP's number, as an immediate. */
    private void introduce(Lane lane, DatagramTarget server) {
        AddressHandle handle = rig.pd().createAddressHandle(server.addressVector());
        lane.sendTo(handle, server.qpNumber(), server.qKey());
        if (plan.sends(false)) {
            lane.qp()
                    .postSend(new SendRequest()
                            .to(handle, server.qpNumber(), server.qKey())
                            .immediate(lane.qp().number())
                            .signaled(true));
            Lane.succeeded(rig.poller().cq().take(Watchdog.PATIENCE));
        }
    }

    private void awaitIntroduction(Lane lane, CmId id) {
        WorkCompletion hello = Lane.succeeded(rig.poller().cq().take(Watchdog.PATIENCE));
        AddressHandle handle = rig.pd().createAddressHandle(Objects.requireNonNull(id.route()));
        lane.sendTo(handle, hello.sourceQpNumber(), lane.qp().query().qKey());
        lane.postReceive();
    }
}
