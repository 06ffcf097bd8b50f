package io.jrxe.tools.info;

import io.jrxe.tools.cli.DeviceTool;
import io.jrxe.tools.cli.GidText;
import io.jrxe.tools.cli.ToolException;
import io.jrxe.tools.cli.Version;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.DeviceLimits;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Describes the device in the stock layout. Of the long listing, it leaves out what has no meaning for jrxe. */
public final class DevinfoCommand extends DeviceTool {
    private static final int TAB_WIDTH = 8;
    private static final int DEVICE_INDENT = 1;
    private static final int PORT_INDENT = 3;

    @Option(
            names = {"-d", "--ib-dev"},
            paramLabel = "NAME",
            description = "Insist on the device of this name.")
    private @Nullable String deviceName;

    @Option(
            names = {"-i", "--ib-port"},
            paramLabel = "PORT",
            description = "The port to describe. There is only port 1.")
    private int port = 1;

    @Option(
            names = {"-l", "--list"},
            description = "Print only the device's name.")
    private boolean list;

    @Option(
            names = {"-v", "--verbose"},
            description = "Print the limits and the GIDs too.")
    private boolean verbose;

    @Override
    protected int run() {
        Device device = openDevice();
        if (deviceName != null && !deviceName.equals(device.name())) {
            throw new ToolException("IB device '%s' wasn't found. The device is %s; JRXE_NAME=%1$s renames it."
                    .formatted(deviceName, device.name()));
        }
        if (port != 1) {
            throw new ToolException("Invalid port requested for device: %s has only port 1.".formatted(device.name()));
        }
        if (list) {
            out().printf("1 HCA found:%n\t%s%n", device.name());
        } else {
            printDevice(device);
            printPort(device);
        }
        out().println();
        return 0;
    }

    private void printDevice(Device device) {
        String guid = "%016x".formatted(device.guid()).replaceAll("(....)(?=.)", "$1:");
        out().println("hca_id:\t" + device.name());
        deviceRow("transport", "InfiniBand (0)");
        deviceRow("fw_ver", Version.NUMBER);
        deviceRow("node_guid", guid);
        deviceRow("sys_image_guid", guid);
        deviceRow("vendor_id", "0xffffff");
        deviceRow("vendor_part_id", 0);
        deviceRow("hw_ver", "0x0");
        deviceRow("phys_port_cnt", 1);
        if (verbose) {
            printLimits(device.limits());
        }
    }

    private void printLimits(DeviceLimits limits) {
        deviceRow("max_qp", limits.maxQps());
        deviceRow("max_qp_wr", limits.maxQueueDepth());
        deviceRow("max_sge", limits.maxEntries());
        deviceRow("max_sge_rd", limits.maxEntries());
        deviceRow("max_inline_data", limits.maxInlineBytes());
        deviceRow("max_cq", limits.maxCqs());
        deviceRow("max_cqe", limits.maxCqCapacity());
        deviceRow("max_mr", limits.maxRegions());
        deviceRow("max_pd", limits.maxPds());
        deviceRow("max_qp_rd_atom", limits.maxReadDepth());
        deviceRow("max_qp_init_rd_atom", limits.maxReadDepth());
        deviceRow("atomic_cap", "ATOMIC_HCA (1)");
        deviceRow("max_mw", limits.maxWindows());
        deviceRow("max_mcast_grp", limits.maxMulticastGroups());
        deviceRow("max_mcast_qp_attach", limits.maxQpsPerGroup());
        deviceRow("max_ah", limits.maxAddressHandles());
        deviceRow("max_srq", limits.maxSrqs());
        deviceRow("max_srq_wr", limits.maxQueueDepth());
        deviceRow("max_srq_sge", limits.maxEntries());
        deviceRow("max_pkeys", 1);
    }

    private void printPort(Device device) {
        out().println("\t\tport:\t" + port);
        portRow("state", "PORT_ACTIVE (4)");
        portRow("max_mtu", describe(Mtu.MTU_4096));
        portRow("active_mtu", describe(device.activeMtu(0)));
        portRow("sm_lid", 0);
        portRow("port_lid", 0);
        portRow("port_lmc", "0x00");
        portRow("link_layer", "Ethernet");
        if (verbose) {
            portRow("max_msg_sz", "0x%x".formatted(device.limits().maxMessageBytes()));
            portRow("pkey_tbl_len", 1);
            portRow("gid_tbl_len", device.limits().maxGids());
            portRow("phys_state", "LINK_UP (5)");
            List<Gid> gids = device.gids();
            for (int index = 0; index < gids.size(); index++) {
                portRow("GID[%3d]".formatted(index), GidText.of(gids.get(index)) + ", RoCE v2");
            }
        }
    }

    private static String describe(Mtu mtu) {
        return "%d (%d)".formatted(mtu.bytes(), mtu.code());
    }

    private void deviceRow(String label, Object value) {
        printRow(DEVICE_INDENT, label, 4, value);
    }

    private void portRow(String label, Object value) {
        printRow(PORT_INDENT, label, 3, value);
    }

    /** Scripts cut the stock output at its tabs, so ours has the same ones. */
    private void printRow(int indent, String label, int labelTabStops, Object value) {
        int tabs = labelTabStops - (label.length() + 1) / TAB_WIDTH;
        out().println("\t".repeat(indent) + label + ":" + "\t".repeat(tabs) + value);
    }
}
