package io.jrxe.abi.verbs;

import io.jrxe.Rxe;
import io.jrxe.abi.c.C;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.Ibv;
import io.jrxe.abi.c.Memory;
import io.jrxe.abi.launch.DeviceFiles;
import io.jrxe.abi.launch.ProgramSettings;
import io.jrxe.config.Settings;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.VerbsException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The one device of this process, which all its contexts share. It opens at the first call that needs it. */
public final class ProcessDevice {
    /** Vendor libraries look past the end of an {@code ibv_device} to see whether it is one of theirs. */
    private static final int VENDOR_PADDING = 512;

    private static @Nullable ProcessDevice opened;

    private final Device device;
    private final long struct = Memory.allocate(Ibv.Device.BYTES + VENDOR_PADDING);

    private ProcessDevice(Device device) {
        this.device = device;
        Ibv.Device.NODE_TYPE.set(struct, C.IBV_NODE_CA);
        Ibv.Device.TRANSPORT_TYPE.set(struct, C.IBV_TRANSPORT_IB);
        Ibv.Device.NAME.setText(struct, device.name());
        Ibv.Device.DEV_NAME.setText(struct, DeviceFiles.NODE);
        Ibv.Device.DEV_PATH.setText(struct, "/".concat(DeviceFiles.NODE_DIRECTORY));
        Ibv.Device.IBDEV_PATH.setText(struct, "/".concat(DeviceFiles.directory(device.name())));
        EventForwarder.start(device.asyncEvents(), IbvObject::onAsyncEvent);
    }

    private static synchronized ProcessDevice instance() {
        if (opened == null) {
            try {
                opened = new ProcessDevice(Rxe.open(settings()));
            } catch (VerbsException | IllegalArgumentException e) {
                // Print the cause, because programs only report that they found no device.
                System.err.println("jrxe: " + e.getMessage());
                throw e;
            }
        }
        return opened;
    }

    /** Returns the environment's settings, with logging off by default and a separate capture file for each process. */
    private static Settings settings() {
        Settings.Builder builder = ProgramSettings.forInProcess(System.getenv());
        Settings given = builder.build();
        builder.name(DeviceFiles.name(given));
        if (System.getenv()
                .getOrDefault("JRXE_LOG", System.getProperty("jrxe.log", ""))
                .isBlank()) {
            builder.log();
        }
        Path capture = given.capture().orElse(null);
        if (capture != null && !capture.toString().contains("%p")) {
            String name = capture.getFileName().toString();
            builder.capture(capture.resolveSibling(name.replaceFirst("(\\.[^.]*)?$", "-%p$0")));
        }
        return builder.build();
    }

    public static Device get() {
        return instance().device;
    }

    static long struct() {
        return instance().struct;
    }

    /** Returns the device that a {@code struct ibv_device *} stands for. */
    public static Device at(long pointer) {
        if (pointer == 0 || pointer != struct()) {
            throw ErrnoException.invalid("The device must come from ibv_get_device_list.");
        }
        return get();
    }

    public static long list(long countOut) {
        if (countOut != 0) {
            Field.INT.set(countOut, 0);
        }
        return Memory.listOf(struct(), countOut);
    }

    public static long name(long pointer) {
        at(pointer);
        return Ibv.Device.NAME.in(pointer);
    }

    /** Disconnects the peers, sends pending ACKs, and flushes the capture file. */
    public static synchronized void close() {
        if (opened != null) {
            opened.device.close();
        }
    }
}
