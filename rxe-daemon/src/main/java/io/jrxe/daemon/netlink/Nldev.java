package io.jrxe.daemon.netlink;

import static io.jrxe.daemon.netlink.NldevAttribute.*;

import io.jrxe.daemon.abi.AddressVectors;
import io.jrxe.daemon.abi.DeviceFacts;
import io.jrxe.daemon.client.Client;
import io.jrxe.daemon.client.OpenFiles;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.NetInterface;
import io.jrxe.daemon.stack.Devices;
import io.jrxe.daemon.stack.Links;
import io.jrxe.daemon.stack.VisibleDevice;
import java.util.List;
import java.util.Map;

/** Answers one process's requests about devices, ports and counters, and adds and deletes links. */
final class Nldev {
    private static final int NODE_CA = 1;
    private static final int DRIVER_RXE = 14;
    private static final int NETNS_EXCLUSIVE = 0;
    private static final int COUNTER_MODE_NONE = 0;

    private final OpenFiles files;
    private final Devices devices;
    private final Client client;

    Nldev(OpenFiles files, Devices devices, Client client) {
        this.files = files;
        this.devices = devices;
        this.client = client;
    }

    /** {@code checkRoom} throws if the socket can hold no further message. */
    void serve(NetlinkRequest request, Runnable checkRoom) {
        checkRoom.run();
        switch (request.command()) {
            case GET -> subjectsOf(request).forEach(device -> request.reply(describe(device)));
            case PORT_GET -> request.reply(describePort(deviceOf(request)));
            case GET_CHARDEV -> request.reply(describeNode(request));
            case NEWLINK -> addLink(request);
            case DELLINK -> devices.links().delete(linkOf(request));
            case SET -> rename(request);
            case SYS_GET ->
                request.reply(
                        new Attributes().put(SYS_NETNS_MODE, NETNS_EXCLUSIVE).put(SYS_COPY_ON_FORK, 1));
            case SYS_SET -> {
                if (request.number(SYS_NETNS_MODE) != NETNS_EXCLUSIVE) {
                    throw new Errno(Errno.EOPNOTSUPP, "Each network namespace has a daemon, and devices, of its own");
                }
            }
            case RES_GET ->
                subjectsOf(request)
                        .forEach(device -> request.reply(resourcesOf(device).summary()));
            case RES_QP_GET, RES_CM_ID_GET, RES_CQ_GET, RES_MR_GET, RES_PD_GET, RES_CTX_GET, RES_SRQ_GET ->
                resourcesOf(deviceOf(request)).list(request, checkRoom);
            case STAT_GET -> getStatistics(request, checkRoom);
            case STAT_GET_STATUS -> request.reply(countersOf(deviceOf(request), /* withValues= */ false));
        }
    }

    private List<VisibleDevice> subjectsOf(NetlinkRequest request) {
        return request.isDump() ? client.devices().all() : List.of(deviceOf(request));
    }

    private VisibleDevice deviceOf(NetlinkRequest request) {
        if (request.has(PORT_INDEX) && request.number(PORT_INDEX) != AddressVectors.PORT) {
            throw Errno.invalid("The device has only port 1");
        }
        VisibleDevice device = client.devices().find(request.number(DEV_INDEX));
        if (device == null) {
            throw Errno.invalid("There is no device " + request.number(DEV_INDEX));
        }
        return device;
    }

    private ResourceTables resourcesOf(VisibleDevice device) {
        return new ResourceTables(() -> naming(device), files.resourcesOn(device.device()::isSamePortAs));
    }

    private static Attributes naming(VisibleDevice device) {
        return new Attributes().put(DEV_INDEX, device.number()).put(DEV_NAME, device.name());
    }

    private static Attributes namingPort(VisibleDevice device) {
        return naming(device).put(PORT_INDEX, AddressVectors.PORT);
    }

    private static Attributes describe(VisibleDevice device) {
        return namingPort(device)
                .put(CAP_FLAGS, DeviceFacts.CAPABILITIES)
                .put(NODE_GUID, device.device().guid())
                .put(SYS_IMAGE_GUID, device.device().guid())
                .put(DEV_NODE_TYPE, NODE_CA)
                .put(DEV_DIM, 0)
                .put(DEV_PROTOCOL, "roce");
    }

    private Attributes describePort(VisibleDevice device) {
        boolean isActive = client.isPortActive(device.device());
        Attributes port = namingPort(device)
                .put(PORT_STATE, DeviceFacts.portState(isActive))
                .put(PORT_PHYS_STATE, DeviceFacts.physicalState(isActive));
        NetInterface netdev = NetInterface.named(device.device().interfaceName());
        return netdev == null ? port : port.put(NDEV_INDEX, netdev.index()).put(NDEV_NAME, netdev.name());
    }

    private Attributes describeNode(NetlinkRequest request) {
        var node = new Attributes().put(CHARDEV, DeviceFacts.NODE_MAJOR << Byte.SIZE | DeviceFacts.NODE_MINOR);
        return switch (request.text(CHARDEV_TYPE)) {
            case "uverbs" ->
                node.put(CHARDEV_NAME, deviceOf(request).nodeName())
                        .put(CHARDEV_ABI, DeviceFacts.RXE_ABI)
                        .put(UVERBS_DRIVER_ID, DRIVER_RXE);
            case "rdma_cm" -> node.put(CHARDEV_NAME, "rdma_cm").put(CHARDEV_ABI, DeviceFacts.UCMA_ABI);
            default -> throw new Errno(Errno.ENOENT, "The device nodes are uverbs and rdma_cm");
        };
    }

    private void addLink(NetlinkRequest request) {
        if (!request.text(LINK_TYPE).equals("rxe")) {
            throw Errno.invalid("jrxe has only links of the type rxe");
        }
        devices.addLink(request.text(DEV_NAME), request.text(NDEV_NAME), client.stack());
    }

    private Links.Link linkOf(NetlinkRequest request) {
        VisibleDevice device = deviceOf(request);
        if (device.link() == null) {
            throw Errno.invalid(device.name() + " comes from the settings of `jrxe run`, and not from `rdma link add`");
        }
        return device.link();
    }

    private void rename(NetlinkRequest request) {
        if (!request.has(DEV_NAME)) {
            throw new Errno(Errno.EOPNOTSUPP, "Only the name of a device can be set");
        }
        devices.links().rename(linkOf(request), request.text(DEV_NAME));
    }

    /** No QP is ever bound to a counter set. */
    private void getStatistics(NetlinkRequest request, Runnable checkRoom) {
        VisibleDevice device = deviceOf(request);
        if (!request.has(STAT_RES)) {
            request.reply(countersOf(device, /* withValues= */ true));
        } else if (request.number(STAT_RES) == RES_MR.code) {
            resourcesOf(device).list(request, checkRoom);
        } else if (!request.isDump()) {
            request.reply(namingPort(device).put(STAT_MODE, COUNTER_MODE_NONE));
        }
    }

    private static Attributes countersOf(VisibleDevice device, boolean withValues) {
        var table = new Attributes();
        int index = 0;
        for (Map.Entry<String, Long> counter :
                device.device().portCounters().hardware().entrySet()) {
            var entry = new Attributes().put(STAT_HWCOUNTER_ENTRY_NAME, counter.getKey());
            table.put(
                    STAT_HWCOUNTER_ENTRY,
                    withValues
                            ? entry.put(STAT_HWCOUNTER_ENTRY_VALUE, counter.getValue())
                            : entry.put(STAT_HWCOUNTER_INDEX, index++));
        }
        return namingPort(device).put(STAT_HWCOUNTERS, table);
    }
}
