package io.jrxe.workload;

import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Starts handshakes in both port spaces, answers their events, and makes random CM calls at any stage of them. */
final class CmFuzzer {
    /** The model uses other ports. */
    private static final int FIRST_PORT = 7100;

    private final Harness harness;
    private final SeededRandom random;
    private final FuzzedObjects objects;
    private final CallChecker calls;
    private final FuzzScheduler scheduler;
    private final QpFuzzer qpFuzzer;
    private final PostFuzzer postFuzzer;
    private final Map<CmId, QueuePair> qpsById = new HashMap<>();
    private final Set<CmId> idsWithApplicationManagedQp = new HashSet<>();
    private final Map<CmId, InetSocketAddress> boundAddresses = new HashMap<>();
    private int nextPort = FIRST_PORT;

    CmFuzzer(
            Harness harness,
            FuzzedObjects objects,
            CallChecker calls,
            FuzzScheduler scheduler,
            QpFuzzer qpFuzzer,
            PostFuzzer postFuzzer) {
        this.harness = harness;
        this.random = harness.random;
        this.objects = objects;
        this.calls = calls;
        this.scheduler = scheduler;
        this.qpFuzzer = qpFuzzer;
        this.postFuzzer = postFuzzer;
    }

    void step(FuzzedDevice device) {
        CmChannel channel = objects.pick(device.cmChannels);
        switch (random.between(0, 15)) {
            case 0, 1, 2, 3 -> startHandshake(device);
            case 4 -> createId(device, random.pick(PortSpace.values()));
            case 5 ->
                calls.create("cm_create_channel", device.cmChannels, device.device::createCmChannel, device.device)
                        .ifPresent(this::answerEventsOf);
            case 6 -> calls.close(channel);
            case 7 ->
                calls.get("cm_get_event", () -> random.takeFrom(channel), channel)
                        .ifPresent(event -> onEvent(device, event));
            default -> randomCall(objects.pick(device.cmIds));
        }
    }

    void answerEventsOf(CmChannel channel) {
        // Events that wait a while can pile up, and meet a migration or a close.
        int maxDelayNanos = random.pick(0, 0, 50_000);
        Runnable handler = harness.deferredCallback(() -> scheduler.within(maxDelayNanos, () -> takeEvents(channel)));
        calls.call("on_ready", () -> channel.onReady(handler), channel);
    }

    private void takeEvents(CmChannel channel) {
        calls.get("cm_get_event", () -> channel.poll(Duration.ZERO), channel).ifPresent(event -> {
            onEvent(objects.ownerOf(channel), event);
            takeEvents(channel);
        });
    }

    private void startHandshake(FuzzedDevice client) {
        PortSpace space = random.oneIn(4) ? PortSpace.UDP : PortSpace.TCP;
        FuzzedDevice server = random.pick(objects.devices);
        InetSocketAddress address =
                new InetSocketAddress(server.gid().address(), random.oneIn(4) ? nextPort : ++nextPort);
        createId(server, space).ifPresent(listener -> {
            bind(listener, address);
            Runnable listen = () -> calls.call("cm_listen", () -> listener.listen(random.pick(0, 1)), listener);
            if (random.oneIn(5)) {
                scheduler.shortly(listen);
            } else {
                listen.run();
            }
            if (random.oneIn(3)) {
                scheduler.shortly(random.oneIn(3) ? () -> calls.close(listener) : () -> migrate(listener));
            }
        });
        createId(client, space).ifPresent(id -> {
            calls.call("cm_resolve", () -> id.resolve(address), id);
            if (space == PortSpace.UDP && random.oneIn(2)) {
                joinMulticast(id, client.multicastGroup().address());
            }
            createQp(id);
            calls.call("cm_connect", () -> id.connect(randomParams(id)), id);
            perhapsInterfere(id);
        });
    }

    private Optional<CmId> createId(FuzzedDevice device, PortSpace space) {
        CmChannel channel = objects.pick(device.cmChannels);
        Optional<CmId> created = calls.create("cm_create_id", device.cmIds, () -> channel.createId(space), channel);
        // The timeouts are short, so that retries run out while the fuzzer is still running.
        Duration timeout = Duration.ofNanos(random.pick(1, 30_000, 500_000));
        created.ifPresent(id -> calls.call(
                "cm_set_option", () -> id.ackTimeout(8).responseTimeout(timeout, random.pick(0, 2, 15)), id));
        return created;
    }

    private void createQp(CmId id) {
        FuzzedDevice device = objects.ownerOf(id);
        ProtectionDomain pd = objects.pickPd(random.oneIn(25) ? random.pick(objects.devices) : device);
        QpType fitting = id.portSpace() == PortSpace.TCP ? QpType.RC : QpType.UD;
        QpType type = random.oneIn(25) ? random.pick(QpType.values()) : fitting;
        if (random.oneIn(5)) {
            qpFuzzer.create(device, type, pd, pd::createQp).ifPresent(qp -> {
                qpsById.put(id, qp);
                idsWithApplicationManagedQp.add(id);
            });
        } else {
            qpFuzzer.create(device, type, id, spec -> id.createQp(pd, spec)).ifPresent(qp -> qpsById.put(id, qp));
        }
    }

    private void onEvent(FuzzedDevice device, CmEvent event) {
        harness.count("fuzz_cm", event.type());
        Check.that(!event.explain().isBlank(), "A %s event has no cause.", event.type());
        CmId id = event.id();
        Check.that(
                event.type() == CmEvent.Type.CONNECT_REQUEST ? !objects.contains(id) : objects.isOpen(id),
                "%s got %s before its CONNECT_REQUEST or after its close.",
                id,
                event.type());
        switch (event.type()) {
            case CONNECT_REQUEST -> {
                objects.add(device, id);
                device.cmIds.add(id);
                scheduler.shortly(() -> {
                    createQp(id);
                    bringUpIfApplicationManaged(id);
                    calls.call("cm_accept", () -> id.accept(randomParams(id)), id);
                });
            }
            case CONNECT_RESPONSE ->
                scheduler.shortly(() -> {
                    bringUpIfApplicationManaged(id);
                    calls.call("cm_establish", id::establish, id);
                });
            case ESTABLISHED -> qpOf(id).ifPresent(postFuzzer::startTraffic);
            default -> {}
        }
        perhapsInterfere(id);
    }

    private void bringUpIfApplicationManaged(CmId id) {
        if (idsWithApplicationManagedQp.contains(id)) {
            qpOf(id).ifPresent(qp -> {
                for (QpState state : List.of(QpState.INIT, QpState.RTR, QpState.RTS)) {
                    calls.call("cm_init_qp_attr", () -> qp.modify(id.qpAttributes(state)), qp);
                }
            });
        }
    }

    private void perhapsInterfere(CmId id) {
        for (int i = random.pick(0, 0, 1, 2); i > 0; i--) {
            scheduler.shortly(() -> randomCall(id));
        }
    }

    private void randomCall(CmId id) {
        FuzzedDevice device = objects.ownerOf(id);
        InetAddress group = (random.oneIn(8) ? device.gid() : device.multicastGroup()).address();
        switch (random.between(0, 22)) {
            case 0 -> bind(id, randomAddress(device));
            case 1 -> calls.call("cm_listen", () -> id.listen(random.orOutOfRange(1)), id);
            case 2 -> calls.call("cm_resolve", () -> id.resolve(randomAddress(random.pick(objects.devices))), id);
            case 3 -> createQp(id);
            case 4 -> calls.call("cm_connect", () -> id.connect(randomParams(id)), id);
            case 5 -> calls.call("cm_accept", () -> id.accept(randomParams(id)), id);
            case 6 -> calls.call("cm_reject", () -> id.reject(new byte[random.pick(0, 148, 149)]), id);
            case 7 -> calls.call("cm_establish", id::establish, id);
            case 8, 9, 10 -> calls.call("cm_disconnect", id::disconnect, id);
            case 11 -> joinMulticast(id, group);
            case 12 -> calls.call("cm_leave_multicast", () -> id.leaveMulticast(group), id);
            case 13 -> migrate(id);
            case 14 -> calls.call("cm_set_option", () -> setRandomOption(id), id);
            case 15 -> {
                calls.get("cm_query", id::route);
                calls.get("cm_init_qp_attr", () -> id.qpAttributes(random.pick(QpState.values())));
            }
            case 16, 17 -> calls.close(id);
            default -> qpOf(id).ifPresent(qpFuzzer::modifyOrClose);
        }
    }

    private void migrate(CmId id) {
        CmChannel target = objects.pickArgument(objects.ownerOf(id), owner -> owner.cmChannels);
        calls.call("cm_migrate", () -> id.migrate(target), id, target);
    }

    private void joinMulticast(CmId id, InetAddress group) {
        calls.call("cm_join_multicast", () -> id.joinMulticast(group, random.oneIn(3)), id);
    }

    private void setRandomOption(CmId id) {
        var _ = switch (random.between(0, 3)) {
            case 0 -> id.trafficClass(random.orOutOfRange(255));
            case 1 -> id.ackTimeout(random.orOutOfRange(random.pick(0, QpFuzzer.LONGEST_ACK_TIMEOUT)));
            case 2 -> id.minRnrTimer(random.orOutOfRange(31));
            default -> id.responseTimeout(random.shortTimeout(), random.orOutOfRange(1));
        };
    }

    private InetSocketAddress randomAddress(FuzzedDevice device) {
        int port = random.oneIn(8) ? 0 : random.between(FIRST_PORT, nextPort);
        return switch (random.between(0, 7)) {
            case 0 -> InetSocketAddress.createUnresolved("unresolved.invalid", port);
            case 1 ->
                new InetSocketAddress(InetAddress.ofLiteral(random.pick(List.of("0.0.0.0", "::", "127.0.0.1"))), port);
            case 2 ->
                new InetSocketAddress(objects.pickAddressVector().destination().address(), port);
            default -> new InetSocketAddress(device.gid().address(), port);
        };
    }

    private ConnectionParams randomParams(CmId id) {
        ConnectionParams params = new ConnectionParams()
                .privateData(new byte[random.oneIn(15) ? random.pick(56, 57, 197) : 0])
                .initiatorDepth(random.pick(0, 1, 16, 255))
                .responderResources(random.pick(0, 1, 16, 255))
                .retryCount(random.pick(0, 7))
                .rnrRetryCount(random.pick(0, 7));
        // Naming a queue pair that has a connection already makes the peer treat that one as stale.
        qpOf(id).or(() -> random.oneIn(2) ? Optional.of(objects.pick(objects.ownerOf(id).qps)) : Optional.empty())
                .ifPresent(qp -> params.qpNumber(qp.number()));
        return params;
    }

    /** Once its IDs are closed, the address that each was bound to must be free again. */
    void checkPortsAreFree(FuzzedDevice device) {
        try (CmChannel channel = harness.retryInjectedFailures(device.device::createCmChannel)) {
            for (CmId closed : device.cmIds) {
                InetSocketAddress address = boundAddresses.remove(closed);
                if (address != null) {
                    try (CmId id = harness.retryInjectedFailures(() -> channel.createId(closed.portSpace()))) {
                        id.bind(address);
                    }
                }
            }
        }
    }

    private void bind(CmId id, InetSocketAddress address) {
        calls.call(
                "cm_bind",
                () -> {
                    id.bind(address);
                    boundAddresses.put(id, address);
                },
                id);
    }

    private Optional<QueuePair> qpOf(CmId id) {
        return Optional.ofNullable(qpsById.get(id));
    }
}
