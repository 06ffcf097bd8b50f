package io.jrxe.daemon.client;

import io.jrxe.daemon.stack.Device;
import io.jrxe.daemon.stack.DeviceSettings;
import io.jrxe.daemon.stack.Devices;
import io.jrxe.daemon.stack.Links;
import io.jrxe.daemon.stack.VisibleDevice;
import io.jrxe.host.HostAddresses;
import io.jrxe.verbs.Gid;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The devices of one process: the links that have been added, and the device of its own settings. A link takes the
 * place of that one, unless the settings ask for something else or the process already uses it. There is always at
 * least one, and all are on one stack.
 */
public final class VisibleDevices {
    private final Devices devices;
    private final ClientSettings settings;
    /** Once a process has opened a file, it holds every device that it has seen, because objects may be on any. */
    private final Map<DeviceSettings, Device> held = new HashMap<>();

    private List<VisibleDevice> visible = List.of();
    private boolean isInUse;
    private boolean keepsOwn;

    VisibleDevices(Devices devices, ClientSettings settings) {
        this.devices = devices;
        this.settings = settings;
        try {
            update();
        } catch (RuntimeException e) {
            releaseAll();
            throw e;
        }
    }

    /** Follows the links, and returns the devices that the process no longer sees. */
    Set<Device> update() {
        List<Links.Link> links = devices.links().all();
        List<VisibleDevice> now = new ArrayList<>();
        boolean showsOwn = keepsOwn || links.isEmpty() || (settings.asksForDevice() && !hasLinkForSettings(links));
        if (showsOwn) {
            now.add(new VisibleDevice(
                    0, settings.deviceName(), held.computeIfAbsent(settings.device(), devices::acquire), null));
        }
        for (Links.Link link : links) {
            if (!showsOwn || !link.name().equals(settings.deviceName())) {
                var onInterface = new DeviceSettings(settings.device().stack(), null, link.interfaceName());
                Device device = held.computeIfAbsent(onInterface, devices::acquireForLink);
                now.add(new VisibleDevice(link.number() + (showsOwn ? 1 : 0), link.name(), device, link));
            }
        }
        Set<Device> lost = new HashSet<>(held.values());
        now.forEach(device -> lost.remove(device.device()));
        visible = List.copyOf(now);
        if (!isInUse) {
            held.values().removeAll(lost);
            lost.forEach(devices::release);
        }
        return lost;
    }

    private boolean hasLinkForSettings(List<Links.Link> links) {
        return links.stream()
                .anyMatch(link -> settings.name() == null
                        ? link.interfaceName().equals(settings.device().interfaceName())
                        : link.name().equals(settings.name()));
    }

    void onFileOpened() {
        isInUse = true;
        keepsOwn |= visible.getFirst().link() == null;
    }

    public List<VisibleDevice> all() {
        return visible;
    }

    public @Nullable VisibleDevice find(long number) {
        return visible.stream()
                .filter(device -> device.number() == number)
                .findFirst()
                .orElse(null);
    }

    /** The number of a device, or -1 if it has gone. */
    public int numberOf(Device device) {
        return visible.stream()
                .filter(each -> each.device().equals(device))
                .mapToInt(VisibleDevice::number)
                .findFirst()
                .orElse(-1);
    }

    /** The device that has an address, or else the first. */
    public Device holding(Gid address) {
        return visible.stream()
                .map(VisibleDevice::device)
                .filter(device -> device.gids().indexOf(address) >= 0)
                .findFirst()
                .orElse(first());
    }

    /** The device that a peer of this host is on, or that the route to any other peer leaves from. */
    public Device toward(InetAddress peer) {
        InetAddress source =
                visible.size() == 1 || HostAddresses.isLocal(peer) ? peer : HostAddresses.sourceToward(peer);
        return source == null ? first() : holding(Gid.of(source));
    }

    public Device first() {
        return visible.getFirst().device();
    }

    void releaseAll() {
        held.values().forEach(devices::release);
        held.clear();
    }
}
