package io.jrxe.daemon.client;

import io.jrxe.daemon.abi.Shim;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.MessageBuffer;
import io.jrxe.daemon.stack.Device;
import io.jrxe.daemon.stack.Devices;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;

/** The processes that the daemon serves. Each has a random number by which all its connections are known as its own. */
public final class Clients {
    private final Map<Long, Client> byToken = new LinkedHashMap<>();
    private final Queue<Client> unused = new ArrayDeque<>();
    private final Devices devices;

    public Clients(Devices devices) {
        this.devices = devices;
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
        Device device = devices.acquire(settings.device());
        if (settings.jmx()) {
            device.registerJmx(settings.deviceName());
        }
        long passed = Shim.Request.LENGTH.get(request);
        var identity = new Client.Identity(
                pid,
                visiblePid,
                Shim.Request.ADDRESS.get(request),
                (passed & Shim.JRXE_PASSES_MEMORY) == 0 ? -1 : hello.takeDescriptor(),
                (passed & Shim.JRXE_PASSES_MAPS) == 0 ? -1 : hello.takeDescriptor(),
                (passed & Shim.JRXE_PASSES_LOG) == 0 ? -1 : hello.takeDescriptor());
        return new Client(identity, settings, device, client -> {
            byToken.remove(token);
            unused.add(client);
        });
    }

    /** Closes those that nothing refers to any more. It is not done at once, because that may close a running stack. */
    public void closeUnused() {
        while (!unused.isEmpty()) {
            Client client = unused.remove();
            client.close();
            devices.release(client.device());
        }
    }

    public Collection<Client> all() {
        return byToken.values();
    }
}
