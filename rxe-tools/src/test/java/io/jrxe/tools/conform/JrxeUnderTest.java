package io.jrxe.tools.conform;

import io.jrxe.sim.DeviceSpec;
import io.jrxe.sim.Simulation;
import io.jrxe.tools.conform.session.Connection;
import io.jrxe.tools.twin.QpAddress;
import io.jrxe.tools.twin.QpSetup;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.SplittableRandom;

/** A simulated jrxe device as the device under test. */
final class JrxeUnderTest implements SimulatedRun.DeviceUnderTest {
    private static final int DEPTH = 8;

    private final Simulation simulation;
    private final Device device;
    private final ProtectionDomain pd;
    private QueuePair qp;

    JrxeUnderTest(Simulation simulation, boolean strict) {
        this.simulation = simulation;
        this.device = simulation.addDevice(new DeviceSpec().strict(strict));
        this.pd = device.allocatePd();
    }

    @Override
    public Connection connect(Profile profile, QpAddress tester) {
        if (qp != null) {
            qp.modify(new QpAttributes().state(QpState.ERR));
        }
        Set<Access> rights = EnumSet.of(Access.LOCAL_WRITE);
        rights.addAll(profile.rights);
        MemorySegment memory = Arena.ofAuto().allocate(Profile.MEMORY_BYTES, 8);
        memory.copyFrom(MemorySegment.ofArray(
                new SplittableRandom(1).ints(Profile.MEMORY_BYTES / 4).toArray()));
        MemoryRegion region = pd.register(memory, Profile.ADDRESS, rights);
        CompletionQueue cq = device.createCq(1024);
        qp = QpSetup.create(
                pd, new QpSpec(QpType.RC, cq).sendDepth(DEPTH).receiveDepth(512).signalAll(true), profile.rights);
        for (int i = 0; i < 512 && profile.receiveBytes > 0; i++) {
            qp.postReceive(new ReceiveRequest().add(region, 0, profile.receiveBytes));
        }
        qp.modify(new QpAttributes()
                .state(QpState.RTR)
                .addressVector(new AddressVector(tester.gid()))
                .pathMtu(Mtu.ofBytes(Profile.MTU))
                .destinationQp(tester.qpNumber())
                .receivePsn(tester.psn())
                .responderResources(Profile.READ_DEPTH)
                .minRnrTimer(12));
        qp.modify(new QpAttributes()
                .state(QpState.RTS)
                .sendPsn(Connection.PSN_BEFORE_WRAP)
                .ackTimeout(Profile.ACK_TIMEOUT)
                .retryCount(Profile.RETRY_COUNT)
                .rnrRetryCount(profile.rnrRetryCount)
                .initiatorDepth(Profile.READ_DEPTH));
        if (profile.sends != null) {
            QueuePair sender = qp;
            simulation.spawn(device, () -> sendUntilError(sender, cq, request(profile, region)));
        }
        return profile.connection(
                tester,
                new QpAddress(
                        qp.number(), Connection.PSN_BEFORE_WRAP, device.gids().getFirst()),
                region.remote().key());
    }

    private static SendRequest request(Profile profile, MemoryRegion region) {
        return switch (profile.sends) {
            case WRITE -> new SendRequest().write(0x1000, 1).add(region, 0, Profile.MESSAGE_BYTES);
            case READ -> new SendRequest().read(0x1000, 1).add(region, 0, Profile.MESSAGE_BYTES);
            case SEND -> new SendRequest().add(region, 0, Profile.MESSAGE_BYTES);
            default -> new SendRequest().fetchAndAdd(0x1000, 1, 1).add(region, 0, Long.BYTES);
        };
    }

    private static void sendUntilError(QueuePair sender, CompletionQueue cq, SendRequest request) {
        for (int i = 1; i < DEPTH; i++) {
            sender.postSend(request);
        }
        do {
            sender.postSend(request);
        } while (cq.take(Duration.ofDays(1)).succeeded());
    }
}
