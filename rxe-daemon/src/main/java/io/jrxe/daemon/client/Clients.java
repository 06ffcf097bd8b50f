package io.jrxe.daemon.client;

import io.jrxe.config.FaultPlan;
import io.jrxe.daemon.abi.Shim;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.MessageBuffer;
import io.jrxe.daemon.stack.Device;
import io.jrxe.daemon.stack.DeviceSettings;
import io.jrxe.daemon.stack.Devices;
import io.jrxe.daemon.stack.StackSettings;
import io.jrxe.observe.Cause;
import io.jrxe.verbs.VerbsException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;

/** The processes that the daemon serves. Each has a random number by which all its connections are known as its own. */
public final class Clients {
    private final Map<Long, Client> byToken = new LinkedHashMap<>();
    private final Queue<Client> unused = new ArrayDeque<>();
    private final Devices devices;
    private final OpenFiles files;

    public Clients(Devices devices, OpenFiles files) {
        this.devices = devices;
        this.files = files;
        devices.links().whenChanged(() -> List.copyOf(all()).forEach(this::followLinks));
    }

    private void followLinks(Client client) {
        try {
            Set<Device> lost = client.devices().update();
            client.stack()
                    .run(() -> files.of(client)
                            .forEach(file -> file.onDeviceLost(lost::contains, () -> "Its link has been deleted.")));
        } catch (Errno | VerbsException e) {
            client.warn(Cause.of("The process keeps the devices that it had. %s", String.valueOf(e.getMessage())));
        }
    }

    public void setFaults(Client client, FaultPlan plan) {
        client.stack().setFaults(client.owner().number(), plan, new ClientFaultTarget(client, files));
        client.stack().run(() -> files.of(client).forEach(OpenFile::onFaultsChanged));
    }

    /**
     * Returns the process that a JRXE_HELLO of this length introduces, with a reference for the connection.
     *
     * @param visiblePid its ID in the daemon's PID namespace, or 0
     */
    public Client greet(MessageBuffer hello, int length, int visiblePid) {
        long token = Shim.Request.FILE.get(hello.bytes());
        Client client = byToken.get(token);
        if (client == null) {
            client = admit(token, hello, length, visiblePid);
            byToken.put(token, client);
        }
        client.retain();
        return client;
    }

    private Client admit(long token, MessageBuffer hello, int length, int visiblePid) {
        if (hello.isTruncated()) {
            throw Errno.invalid("The JRXE_ variables are longer than %d bytes together. Shorten them."
                    .formatted(hello.bytes().capacity()));
        }
        ByteBuffer request = hello.bytes();
        int pid = (int) Shim.Request.ANSWER.get(request);
        String text = StandardCharsets.UTF_8
                .decode(request.slice(Shim.Request.BYTES, length - Shim.Request.BYTES))
                .toString();
        ClientSettings settings = ClientSettings.parse(text, pid);
        // A process that has just ended may have held the address with other settings.
        closeUnused();
        var visible = new VisibleDevices(devices, settings);
        if (settings.jmx()) {
            visible.all().forEach(each -> each.device().registerJmx(each.name()));
        }
        long passed = Shim.Request.LENGTH.get(request);
        var identity = new Client.Identity(
                pid,
                visiblePid,
                Shim.Request.ADDRESS.get(request),
                (passed & Shim.JRXE_PASSES_MEMORY) == 0 ? -1 : hello.takeDescriptor(),
                (passed & Shim.JRXE_PASSES_MAPS) == 0 ? -1 : hello.takeDescriptor(),
                (passed & Shim.JRXE_PASSES_LOG) == 0 ? -1 : hello.takeDescriptor());
        var client = new Client(identity, settings, visible, released -> {
            byToken.remove(token);
            unused.add(released);
        });
        if (!settings.faults().equals(FaultPlan.none())) {
            setFaults(client, settings.faults());
        }
        return client;
    }

    /** Returns the daemon itself as a process, with a reference, on a device that has no socket. */
    public Client admitSelf(long guardPage) {
        var device = new DeviceSettings(StackSettings.withoutSockets(), null, null);
        var settings = new ClientSettings(device, null, FaultPlan.none(), Set.of(), null, /* jmx= */ false);
        int pid = (int) ProcessHandle.current().pid();
        var client = new Client(
                new Client.Identity(pid, pid, guardPage, -1, -1, -1),
                settings,
                new VisibleDevices(devices, settings),
                unused::add);
        client.retain();
        return client;
    }

    /** Closes those that nothing refers to any more. It is not done at once, because that may close a running stack. */
    public void closeUnused() {
        for (int left = unused.size(); left > 0; left--) {
            Client client = unused.remove();
            if (client.stack().engine().cm().hasQueuedDreqs() && !client.stack().isBroken()) {
                // They may need its device's sockets.
                unused.add(client);
            } else {
                client.close();
            }
        }
    }

    public boolean hasUnclosed() {
        return !unused.isEmpty();
    }

    public Collection<Client> all() {
        return byToken.values();
    }
}
