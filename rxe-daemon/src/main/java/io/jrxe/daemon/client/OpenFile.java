package io.jrxe.daemon.client;

import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.stack.Device;
import io.jrxe.observe.Cause;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A file that programs hold, and that lives until the last of them has closed it. */
public interface OpenFile {
    /** Runs a command, or throws what {@link Errno#of} takes. */
    default void write(Call call) {
        throw Errno.invalid("This descriptor takes no commands.");
    }

    /** Runs an RDMA_VERBS_IOCTL, or throws ENOTTY, on which libibverbs uses {@link #write}. */
    default void ioctl(Call call) {
        throw new Errno(Errno.ENOTTY, "This descriptor takes no ioctl.");
    }

    /** Takes an event, and returns its length. */
    default int read(Call call) {
        throw Errno.invalid("This descriptor has no events to read.");
    }

    /** If this process opened the file, starts what it has posted, because its memory is about to go. */
    default void takePosts(Client client) {}

    /** The process that opened it, if it can hold objects. */
    default @Nullable Client opener() {
        return null;
    }

    /** What it holds on the devices that pass a test. */
    default Stream<Resource> resourcesOn(Predicate<Device> devices) {
        return Stream.empty();
    }

    /** Called, on its stack, when its opener's fault plan or the state of that one's port may have changed. */
    default void onFaultsChanged() {}

    /** Called on its stack. What it holds on the devices that pass the test fails, and can only be destroyed. */
    default void onDeviceLost(Predicate<Device> devices, Cause cause) {}

    /** Releases all that the file holds. It is called at most once. */
    void release();
}
