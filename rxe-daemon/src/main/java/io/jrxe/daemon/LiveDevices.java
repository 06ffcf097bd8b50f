package io.jrxe.daemon;

import io.jrxe.config.FaultPlan;
import io.jrxe.control.ControlServer;
import io.jrxe.control.DeviceStatus;
import io.jrxe.daemon.client.Client;
import io.jrxe.daemon.client.Clients;
import io.jrxe.daemon.client.OpenFile;
import io.jrxe.daemon.client.OpenFiles;
import io.jrxe.daemon.client.Resource;
import io.jrxe.daemon.linux.EventLoop;
import io.jrxe.daemon.linux.NetInterface;
import io.jrxe.daemon.stack.Device;
import io.jrxe.daemon.stack.Devices;
import io.jrxe.daemon.stack.Links;
import io.jrxe.daemon.stack.Stack;
import io.jrxe.daemon.stack.VisibleDevice;
import io.jrxe.link.faults.FaultTarget;
import io.jrxe.observe.Cause;
import io.jrxe.wire.Flow;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** What {@code jrxe show} and {@code jrxe faults} see and change of the daemon. The work is done on its thread. */
final class LiveDevices implements ControlServer.Devices {
    private static final long TIMEOUT_SECONDS = 5;

    private record Named(Device device, String name) {}

    private final EventLoop loop;
    private final Devices devices;
    private final Clients clients;
    private final OpenFiles files;

    LiveDevices(EventLoop loop, Devices devices, Clients clients, OpenFiles files) {
        this.loop = loop;
        this.devices = devices;
        this.clients = clients;
        this.files = files;
    }

    private <T> T onLoop(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, loop)
                .orTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .join();
    }

    private List<Client> programs() {
        return clients.all().stream().filter(Client::hasOpenedDevice).toList();
    }

    @Override
    public List<DeviceStatus> status() {
        return onLoop(() -> {
            Map<Named, List<Client>> users = new LinkedHashMap<>();
            for (Client client : programs()) {
                for (VisibleDevice seen : client.devices().all()) {
                    users.computeIfAbsent(new Named(seen.device(), seen.name()), _ -> new ArrayList<>())
                            .add(client);
                }
            }
            List<DeviceStatus> all = new ArrayList<>();
            users.forEach((named, programs) -> all.add(statusOf(named, programs)));
            for (Links.Link link : devices.links().all()) {
                NetInterface netdev = NetInterface.named(link.interfaceName());
                if (netdev != null && users.keySet().stream().noneMatch(named -> named.name.equals(link.name()))) {
                    all.add(statusOfUnused(link, netdev));
                }
            }
            return all;
        });
    }

    private static DeviceStatus statusOfUnused(Links.Link link, NetInterface netdev) {
        var status = new DeviceStatus(link.name(), netdev.eui64(), netdev.gids(), Map.of());
        if (!netdev.isRunning()) {
            status.setPortDown();
        }
        return status;
    }

    private DeviceStatus statusOf(Named named, List<Client> programs) {
        Device device = named.device;
        var status = new DeviceStatus(
                named.name,
                device.guid(),
                device.gids().gids(),
                device.counters().snapshot());
        for (Client program : programs) {
            status.addProgram(program.pid(), program.faultPlan());
            if (!program.isPortActive(device)) {
                status.setPortDown();
            }
        }
        Set<Client> owners = Set.copyOf(programs);
        for (Resource resource : files.resourcesOn(device::equals)) {
            int pid = resource.owner().pid();
            if (!owners.contains(resource.owner())) {
                continue;
            }
            if (resource instanceof Resource.QueuePair qp) {
                status.addQp(pid, qp.isWaiting(), qp.status());
            } else if (resource instanceof Resource.CmId id && id.state() == Resource.CmState.LISTEN) {
                status.addListener(pid, id.space(), Objects.requireNonNull(id.local()));
            }
        }
        return status;
    }

    @Override
    public List<Long> setFaults(FaultPlan plan, OptionalLong pid) {
        return onLoop(() -> {
            List<Client> chosen = programs().stream()
                    .filter(client -> client.pid() == pid.orElse(client.pid()))
                    .toList();
            if (pid.isEmpty()) {
                setPortEventsOfStacks(plan);
            }
            chosen.forEach(client -> clients.setFaults(client, plan));
            return chosen.stream().map(client -> (long) client.pid()).toList();
        });
    }

    /** A port that is down for every program is also down for those that start later, such as {@code ibstat}. */
    private void setPortEventsOfStacks(FaultPlan plan) {
        FaultPlan.Builder portEvents = FaultPlan.builder();
        plan.events().forEach(portEvents::event);
        for (Stack stack : devices.stacks()) {
            boolean isUsed =
                    programs().stream().anyMatch(client -> client.stack().equals(stack));
            stack.setFaults(Flow.NO_OWNER, isUsed ? portEvents.build() : FaultPlan.none(), new StackTarget(stack));
        }
    }

    /** Each program's own plan fails its QPs and devices. */
    private final class StackTarget implements FaultTarget {
        private final Stack stack;

        StackTarget(Stack stack) {
            this.stack = stack;
        }

        @Override
        public void onPortChanged(boolean isDown) {
            devices.open().stream()
                    .filter(device -> isDown && device.stack().equals(stack))
                    .forEach(Device::countLinkDown);
            programs().stream()
                    .filter(client -> client.stack().equals(stack))
                    .forEach(client -> files.of(client).forEach(OpenFile::onFaultsChanged));
        }

        @Override
        public void failQps(OptionalInt number, Cause cause) {}

        @Override
        public void failDevice(Cause cause) {}
    }
}
