package io.jrxe.daemon.client;

import io.jrxe.daemon.linux.Errno;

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

    /** Releases all that the file holds. It is called at most once. */
    void release();
}
