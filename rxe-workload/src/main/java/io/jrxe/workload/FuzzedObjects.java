package io.jrxe.workload;

import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.ProtectionDomain;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Knows the device of each of the fuzzer's objects and whether it is closed, and picks objects for calls. */
final class FuzzedObjects {
    final List<FuzzedDevice> devices = new ArrayList<>();

    private final SeededRandom random;
    private final Map<Object, FuzzedDevice> owners = new HashMap<>();
    private final Set<AutoCloseable> open = new LinkedHashSet<>();

    FuzzedObjects(SeededRandom random) {
        this.random = random;
    }

    void addDevice(FuzzedDevice device) {
        devices.add(device);
        add(device, device.device);
    }

    void add(FuzzedDevice owner, AutoCloseable object) {
        owners.put(object, owner);
        open.add(object);
    }

    void onClosed(AutoCloseable object) {
        open.remove(object);
    }

    boolean contains(Object object) {
        return owners.containsKey(object);
    }

    FuzzedDevice ownerOf(Object object) {
        return Objects.requireNonNull(owners.get(object));
    }

    /** Closing a device closes all its objects. */
    boolean isOpen(AutoCloseable object) {
        return open.contains(object) && open.contains(ownerOf(object).device);
    }

    /** The objects other than devices on which no close has succeeded. */
    List<AutoCloseable> unclosed() {
        return open.stream().filter(object -> !(object instanceof Device)).toList();
    }

    /** Whether one call may use these together: all are open, and they belong to one device. */
    boolean areUsableTogether(AutoCloseable... used) {
        for (AutoCloseable object : used) {
            if (!isOpen(object) || !ownerOf(object).equals(ownerOf(used[0]))) {
                return false;
            }
        }
        return true;
    }

    /** Mostly one of the newest open objects, which are the likeliest to have work in progress. */
    <T extends AutoCloseable> T pick(List<T> candidates) {
        if (!random.oneIn(15)) {
            for (T candidate : candidates.reversed()) {
                if (isOpen(candidate) && !random.oneIn(3)) {
                    return candidate;
                }
            }
        }
        return random.pick(candidates);
    }

    /** Picks an argument for a call on {@code device}. Now and then it belongs to another device. */
    <T extends AutoCloseable> T pickArgument(FuzzedDevice device, Function<FuzzedDevice, List<T>> kind) {
        return pick(kind.apply(random.oneIn(25) ? random.pick(devices) : device));
    }

    /** Mostly the first PD, so that most keys are valid on most queue pairs. */
    ProtectionDomain pickPd(FuzzedDevice device) {
        return random.oneIn(12) ? pick(device.pds) : device.pds.getFirst();
    }

    /** Mostly a device's address, and otherwise a group, a vacant address, the other IP version or a wrong index. */
    AddressVector pickAddressVector() {
        FuzzedDevice target = random.pick(devices);
        return switch (random.between(0, 11)) {
            case 0, 1 -> new AddressVector(target.multicastGroup());
            case 2 -> new AddressVector(Gid.of(InetAddress.ofLiteral(random.oneIn(2) ? "10.9.9.9" : "fd00::999")));
            case 3 -> new AddressVector(target.gid()).sourceGidIndex(random.between(0, 2));
            default -> new AddressVector(target.gid());
        };
    }

    Optional<FuzzedDevice> deviceAt(Gid address) {
        return devices.stream().filter(device -> device.gid().equals(address)).findFirst();
    }
}
