package io.jrxe.daemon.abi;

/** What the uverbs commands, sysfs and netlink must all say alike. */
public final class DeviceFacts {
    public static final int UVERBS_ABI = 6;
    public static final int RXE_ABI = 2;
    public static final int UCMA_ABI = 4;

    /** The numbers of /dev/null, which stands for the device nodes. */
    public static final int NODE_MAJOR = 1;

    public static final int NODE_MINOR = 3;

    public static final int PORT_CAPABILITIES = Ibv.IBV_PORT_CM_SUP;
    public static final long CAPABILITIES = Ibv.IBV_DEVICE_CURR_QP_STATE_MOD
            | Ibv.IBV_DEVICE_PORT_ACTIVE_EVENT
            | Ibv.IBV_DEVICE_SYS_IMAGE_GUID
            | Ibv.IBV_DEVICE_RC_RNR_NAK_GEN
            | Ibv.IBV_DEVICE_SRQ_RESIZE
            | Ibv.IBV_DEVICE_MEM_WINDOW
            | Ibv.IBV_DEVICE_MEM_MGT_EXTENSIONS
            | Ibv.IBV_DEVICE_MEM_WINDOW_TYPE_2B
            | Ibv.Since45.DEVICE_FLUSH_GLOBAL
            | Ibv.Since45.DEVICE_FLUSH_PERSISTENT
            | Ibv.Since45.DEVICE_ATOMIC_WRITE;

    private static final int LINK_DISABLED = 3;
    private static final int LINK_UP = 5;

    private DeviceFacts() {}

    public static int portState(boolean isActive) {
        return isActive ? Ibv.IBV_PORT_ACTIVE : Ibv.IBV_PORT_DOWN;
    }

    public static int physicalState(boolean isActive) {
        return isActive ? LINK_UP : LINK_DISABLED;
    }
}
