package io.jrxe.config;

/** How a device reaches its sockets. The packets are the same on either link. Naming one means UDP throughout. */
public enum LinkKind {
    /**
     * {@link #LINUX} where it can work, and otherwise {@link #NETTY}. On Linux, the devices of one user on one host also
     * share memory.
     */
    AUTO,
    /** Netty's NIO transport, which needs no JVM flag. */
    NETTY,
    /** Batched calls to libc. It needs 64-bit Linux, and a JVM started with {@code --enable-native-access}. */
    LINUX
}
