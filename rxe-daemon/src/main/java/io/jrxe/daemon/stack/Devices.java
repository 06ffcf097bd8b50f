package io.jrxe.daemon.stack;

import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.EventLoop;
import io.jrxe.daemon.linux.InterfaceChanges;
import io.jrxe.daemon.linux.NetInterface;
import io.jrxe.daemon.memory.MemoryBatch;
import io.jrxe.observe.Counters;
import io.jrxe.time.Timers;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.VerbsException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.Set;
import java.util.SplittableRandom;

/** The open devices and their stacks. Each opens with its first process, and frees its UDP ports with its last. */
public final class Devices {
    private static final int MAX_DEVICES = 256;
    private static final int MAX_STACKS = 32;

    private final EventLoop loop;
    private final MemoryBatch batch;
    private final SplittableRandom random;
    private final long seed;
    private final List<Stack> stacks = new ArrayList<>();
    private final Map<Device, Integer> usersByDevice = new LinkedHashMap<>();
    private final Links links = new Links();
    private final LoopbackDevices loopbackDevices = new LoopbackDevices();
    /** A device's counters outlast it, so that a script can read them after its programs have ended. */
    private final SequencedMap<DeviceSettings, PortCounters> countersOfClosedDevices = new LinkedHashMap<>();

    private final Map<String, Long> countersOfClosedStacks = new LinkedHashMap<>(new Counters().snapshot());

    public Devices(EventLoop loop, MemoryBatch batch, SplittableRandom random) {
        this.loop = loop;
        this.batch = batch;
        this.random = random;
        this.seed = random.nextLong();
    }

    /** Keeps the devices current from now on. */
    public void followInterfaces() {
        InterfaceChanges.watch(loop, () -> {
            stacks.forEach(stack -> stack.addresses().onInterfacesChanged());
            usersByDevice.keySet().forEach(Device::onInterfacesChanged);
            links.onInterfacesChanged();
        });
    }

    public Links links() {
        return links;
    }

    /** Adds a link if its device can be opened on the caller's stack. As on Linux, its counters start at 0. */
    public void addLink(String givenName, String interfaceName, Stack stack) {
        String name = givenName.replace('/', '!');
        if (NetInterface.named(interfaceName) == null) {
            throw new Errno(Errno.ENODEV, "There is no interface " + interfaceName + ". `ip link` lists them");
        }
        links.checkAddable(name, interfaceName);
        countersOfClosedDevices.keySet().removeIf(settings -> interfaceName.equals(settings.interfaceName()));
        Device probe = acquire(new DeviceSettings(stack.settings(), null, interfaceName));
        try {
            links.add(name, interfaceName);
        } finally {
            release(probe);
        }
    }

    public Device acquire(DeviceSettings settings) {
        return acquire(settings, /* needsAddress= */ true);
    }

    /** A link whose address another device has taken is still shown, or it could not be deleted. */
    public Device acquireForLink(DeviceSettings settings) {
        try {
            return acquire(settings);
        } catch (VerbsException _) {
            return acquire(settings, /* needsAddress= */ false);
        }
    }

    private Device acquire(DeviceSettings settings, boolean needsAddress) {
        Device device = usersByDevice.keySet().stream()
                .filter(open -> open.settings().equals(settings))
                .findFirst()
                .orElseGet(() -> open(settings, needsAddress));
        usersByDevice.merge(device, 1, Integer::sum);
        return device;
    }

    private Device open(DeviceSettings settings, boolean needsAddress) {
        Stack stack = stacks.stream()
                .filter(open -> open.settings().equals(settings.stack()))
                .findFirst()
                .orElse(null);
        if (usersByDevice.size() == MAX_DEVICES || (stack == null && stacks.size() == MAX_STACKS)) {
            throw new Errno(
                    Errno.ENOMEM,
                    "The daemon holds at most %d devices, with %d sets of transport settings. Give programs the same JRXE_ variables."
                            .formatted(MAX_DEVICES, MAX_STACKS));
        }
        if (stack == null) {
            stack = new Stack(
                    loop,
                    settings.stack(),
                    batch,
                    random.split(),
                    loopbackDevices,
                    address -> isHeldByOtherStack(address, settings.stack()));
            stacks.add(stack);
        }
        try {
            Stack chosen = stack;
            Device device = stack.open(() -> newDevice(chosen, settings, needsAddress));
            device.resumeCounters(
                    Objects.requireNonNullElse(countersOfClosedDevices.remove(settings), PortCounters.NONE));
            return device;
        } catch (RuntimeException e) {
            closeIfUnused(stack);
            throw e;
        }
    }

    private boolean isHeldByOtherStack(Gid address, StackSettings own) {
        return stacks.stream()
                .anyMatch(other -> !other.settings().equals(own)
                        && other.settings().port() == own.port()
                        && other.addresses().holds(address));
    }

    /** The seed depends on the settings alone, so that a device has the same address and GUID when it opens again. */
    private Device newDevice(Stack stack, DeviceSettings settings, boolean needsAddress) {
        long deviceSeed = seed + settings.hashCode();
        String name = settings.interfaceName();
        if (name == null) {
            return new AddressDevice(stack, settings, deviceSeed);
        }
        NetInterface state = NetInterface.named(name);
        if (state == null) {
            throw new Errno(
                    Errno.ENODEV,
                    "JRXE_INTERFACE=\"%s\" is no interface of this host. `ip link` lists those that there are."
                            .formatted(name));
        }
        return new InterfaceDevice(stack, settings, state, deviceSeed, needsAddress);
    }

    public void release(Device device) {
        if (usersByDevice.compute(device, (_, users) -> Objects.requireNonNull(users) == 1 ? null : users - 1)
                == null) {
            // The last DREQs and ACKs leave while the device still has its sockets.
            device.stack().takeTurn();
            countersOfClosedDevices.put(device.settings(), device.portCounters());
            if (countersOfClosedDevices.size() > MAX_DEVICES) {
                countersOfClosedDevices.pollFirstEntry();
            }
            closeIfUnused(device.stack());
            device.close();
        }
    }

    private void closeIfUnused(Stack stack) {
        if (usersByDevice.keySet().stream().noneMatch(device -> device.stack().equals(stack))) {
            stacks.remove(stack);
            stack.close();
            addCounters(stack, countersOfClosedStacks);
        }
    }

    /** Lets each stack do a bounded part of its work, and returns when one next has some. */
    public long takeTurns() {
        long deadline = Timers.NEVER;
        for (int i = 0; i < stacks.size(); i++) {
            deadline = Math.min(deadline, stacks.get(i).takeTurn());
        }
        return deadline;
    }

    public boolean hasBrokenStack() {
        for (int i = 0; i < stacks.size(); i++) {
            if (stacks.get(i).isBroken()) {
                return true;
            }
        }
        return false;
    }

    public List<Stack> stacks() {
        return List.copyOf(stacks);
    }

    public Set<Device> open() {
        return usersByDevice.keySet();
    }

    /** The sums over every stack since the daemon started. */
    public Map<String, Long> counters() {
        Map<String, Long> sums = new LinkedHashMap<>(countersOfClosedStacks);
        stacks.forEach(stack -> addCounters(stack, sums));
        return sums;
    }

    private static void addCounters(Stack stack, Map<String, Long> sums) {
        stack.engine().services().counters().snapshot().forEach((name, value) -> sums.merge(name, value, Long::sum));
    }
}
