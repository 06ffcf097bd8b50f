package io.jrxe.abi.verbs;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.Ibv;
import io.jrxe.abi.c.Memory;
import io.jrxe.abi.launch.DeviceFiles;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.DeviceLimits;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The {@code ibv_query_*} calls for the device, its one port, and its GID and P_Key tables. */
public final class DeviceQueries {
    public static final int PORT = 1;
    public static final int P_KEY = 0xFFFF;

    /** rxe's vendor ID. Programs such as perftest choose their settings by it. */
    private static final int VENDOR = 0xFF_FFFF;

    private static final int CAPABILITIES = C.IBV_DEVICE_CURR_QP_STATE_MOD
            | C.IBV_DEVICE_SYS_IMAGE_GUID
            | C.IBV_DEVICE_RC_RNR_NAK_GEN
            | C.IBV_DEVICE_SRQ_RESIZE
            | C.IBV_DEVICE_MEM_WINDOW
            | C.IBV_DEVICE_MEM_MGT_EXTENSIONS
            | C.IBV_DEVICE_MEM_WINDOW_TYPE_2B;

    /** FLUSH_PERSISTENT is left out, because registering a region with that right is refused. */
    private static final long EXTENDED_CAPABILITIES =
            CAPABILITIES | C.Flush.IB_UVERBS_DEVICE_FLUSH_GLOBAL | C.Flush.IB_UVERBS_DEVICE_ATOMIC_WRITE;

    private static final int ACK_DELAY_CODE = 15;
    private static final long PAGE_SIZES = 0xFFFF_F000L;
    private static final int WIDTH_1X = 1;
    private static final int SPEED_10_GBPS = 4;
    private static final int LINK_UP = 5;

    /** {@code ibv_query_gid_type} has an enum of its own, in a private header. */
    private static final int SYSFS_ROCE_V2 = 1;

    private final Device device;

    private DeviceQueries(Device device) {
        this.device = device;
    }

    public static DeviceQueries of(long context) {
        return new DeviceQueries(IbvContext.at(context).device());
    }

    public static DeviceQueries of(long context, long port) {
        requirePort(port);
        return of(context);
    }

    static void requirePort(long port) {
        if (port != PORT) {
            throw ErrnoException.invalid("The device has only port 1, not " + port + ".");
        }
    }

    public void device(long out) {
        DeviceLimits limits = device.limits();
        Memory.clear(out, Ibv.DeviceAttr.BYTES);
        String version = DeviceQueries.class.getPackage().getImplementationVersion();
        Ibv.DeviceAttr.FW_VER.setText(out, Objects.requireNonNullElse(version, "0.0.0"));
        Ibv.DeviceAttr.NODE_GUID.set(out, device.guid());
        Ibv.DeviceAttr.SYS_IMAGE_GUID.set(out, device.guid());
        Ibv.DeviceAttr.MAX_MR_SIZE.set(out, Long.MAX_VALUE);
        Ibv.DeviceAttr.PAGE_SIZE_CAP.set(out, PAGE_SIZES);
        Ibv.DeviceAttr.VENDOR_ID.set(out, VENDOR);
        Ibv.DeviceAttr.DEVICE_CAP_FLAGS.set(out, CAPABILITIES);
        Ibv.DeviceAttr.MAX_QP.set(out, limits.maxQps());
        Ibv.DeviceAttr.MAX_QP_WR.set(out, limits.maxQueueDepth());
        Ibv.DeviceAttr.MAX_SGE.set(out, limits.maxEntries());
        Ibv.DeviceAttr.MAX_SGE_RD.set(out, limits.maxEntries());
        Ibv.DeviceAttr.MAX_CQ.set(out, limits.maxCqs());
        Ibv.DeviceAttr.MAX_CQE.set(out, limits.maxCqCapacity());
        Ibv.DeviceAttr.MAX_MR.set(out, limits.maxRegions());
        Ibv.DeviceAttr.MAX_PD.set(out, limits.maxPds());
        Ibv.DeviceAttr.MAX_QP_RD_ATOM.set(out, limits.maxReadDepth());
        Ibv.DeviceAttr.MAX_QP_INIT_RD_ATOM.set(out, limits.maxReadDepth());
        Ibv.DeviceAttr.MAX_RES_RD_ATOM.set(out, product(limits.maxReadDepth(), limits.maxQps()));
        // As rxe. UCX turns its atomics off for any other value, even the stronger IBV_ATOMIC_GLOB.
        Ibv.DeviceAttr.ATOMIC_CAP.set(out, C.IBV_ATOMIC_HCA);
        Ibv.DeviceAttr.MAX_MW.set(out, limits.maxWindows());
        Ibv.DeviceAttr.MAX_MCAST_GRP.set(out, limits.maxMulticastGroups());
        Ibv.DeviceAttr.MAX_MCAST_QP_ATTACH.set(out, limits.maxQpsPerGroup());
        Ibv.DeviceAttr.MAX_TOTAL_MCAST_QP_ATTACH.set(
                out, product(limits.maxMulticastGroups(), limits.maxQpsPerGroup()));
        Ibv.DeviceAttr.MAX_AH.set(out, limits.maxAddressHandles());
        Ibv.DeviceAttr.MAX_SRQ.set(out, limits.maxSrqs());
        Ibv.DeviceAttr.MAX_SRQ_WR.set(out, limits.maxQueueDepth());
        Ibv.DeviceAttr.MAX_SRQ_SGE.set(out, limits.maxEntries());
        Ibv.DeviceAttr.MAX_PKEYS.set(out, 1);
        Ibv.DeviceAttr.LOCAL_CA_ACK_DELAY.set(out, ACK_DELAY_CODE);
        Ibv.DeviceAttr.PHYS_PORT_CNT.set(out, 1);
    }

    private static int product(int a, int b) {
        return Math.clamp((long) a * b, 0, Integer.MAX_VALUE);
    }

    /** The struct has grown over rdma-core's releases, so the program passes the size that it was compiled with. */
    public void deviceEx(long out, long bytes) {
        Memory.clear(out, bytes);
        device(out);
        if (bytes > Ibv.DeviceAttrEx.DEVICE_CAP_FLAGS_EX.offset()) {
            Ibv.DeviceAttrEx.DEVICE_CAP_FLAGS_EX.set(out, EXTENDED_CAPABILITIES);
        }
        if (bytes > Ibv.DeviceAttrEx.PHYS_PORT_CNT_EX.offset()) {
            Ibv.DeviceAttrEx.PHYS_PORT_CNT_EX.set(out, 1);
        }
    }

    public void port(long out) {
        // The struct of the exported ibv_query_port ends with flags, so nothing after it may be written.
        Memory.clear(out, Ibv.PortAttr.FLAGS.offset());
        Ibv.PortAttr.STATE.set(out, C.IBV_PORT_ACTIVE);
        Ibv.PortAttr.MAX_MTU.set(out, Mtu.MTU_4096.code());
        Ibv.PortAttr.ACTIVE_MTU.set(out, device.activeMtu(0).code());
        Ibv.PortAttr.GID_TBL_LEN.set(out, device.limits().maxGids());
        Ibv.PortAttr.PORT_CAP_FLAGS.set(out, C.IBV_PORT_CM_SUP | C.IBV_PORT_IP_BASED_GIDS);
        Ibv.PortAttr.MAX_MSG_SZ.set(out, (int) device.limits().maxMessageBytes());
        Ibv.PortAttr.PKEY_TBL_LEN.set(out, 1);
        Ibv.PortAttr.MAX_VL_NUM.set(out, 1);
        Ibv.PortAttr.ACTIVE_WIDTH.set(out, WIDTH_1X);
        Ibv.PortAttr.ACTIVE_SPEED.set(out, SPEED_10_GBPS);
        Ibv.PortAttr.PHYS_STATE.set(out, LINK_UP);
        Ibv.PortAttr.LINK_LAYER.set(out, C.IBV_LINK_LAYER_ETHERNET);
        Ibv.PortAttr.FLAGS.set(out, C.IBV_QPF_GRH_REQUIRED);
    }

    /** An empty entry reads as zeros. */
    public void gid(long index, long out) {
        Gid gid = entry(index);
        Memory.write(out, gid == null ? new byte[Gid.BYTES] : gid.toBytes());
    }

    public void gidType(long index, long out) {
        Field.INT.set(out, entry(index) == null ? 0 : SYSFS_ROCE_V2);
    }

    public void gidEntry(long index, long out, long flags, long entryBytes) {
        if (flags != 0 || entryBytes < Ibv.GidEntry.BYTES) {
            throw ErrnoException.invalid("A GID query takes no flags, and whole entries.");
        }
        Gid gid = entry(index);
        if (gid == null) {
            throw new ErrnoException(C.ENODATA, "Entry " + index + " of the GID table is empty.");
        }
        Memory.clear(out, entryBytes);
        Ibv.GidEntry.GID.set(out, gid.toBytes());
        Ibv.GidEntry.GID_INDEX.set(out, (int) index);
        Ibv.GidEntry.PORT_NUM.set(out, PORT);
        Ibv.GidEntry.GID_TYPE.set(out, C.IBV_GID_TYPE_ROCE_V2);
        Ibv.GidEntry.NDEV_IFINDEX.set(
                out, DeviceFiles.interfaceOf(gid.address()).getIndex());
    }

    public int gidTable(long out, long maxEntries, long flags, long entryBytes) {
        int count = device.gids().size();
        if (maxEntries < count) {
            throw ErrnoException.invalid(
                    "The GID table has " + count + " entries, but there is room for " + maxEntries + ".");
        }
        for (int i = 0; i < count; i++) {
            gidEntry(i, out + i * entryBytes, flags, entryBytes);
        }
        return count;
    }

    private @Nullable Gid entry(long index) {
        if (index < 0 || index >= device.limits().maxGids()) {
            throw ErrnoException.invalid("The GID table has no entry " + index + ".");
        }
        List<Gid> gids = device.gids();
        return index < gids.size() ? gids.get((int) index) : null;
    }

    public void pKey(long index, long out) {
        requirePKeyIndex(index);
        new Field.Be16(0).set(out, P_KEY);
    }

    static void requirePKeyIndex(long index) {
        if (index != 0) {
            throw ErrnoException.invalid("The P_Key table has only entry 0, not " + index + ".");
        }
    }

    public int pKeyIndex(long pKey) {
        if ((pKey & 0xFFFF) != P_KEY) {
            throw new ErrnoException(C.ENOENT, "The only P_Key is 0xffff.");
        }
        return 0;
    }
}
