package io.jrxe.interop.lab;

import java.util.List;
import java.util.stream.Stream;

/** Which stack is the client or requester, and which is the server or responder. */
public record Roles(RdmaStack client, RdmaStack server) {
    /** Both links in both roles. */
    public static List<Roles> all() {
        return Stream.concat(bothWays(RdmaStack.NETTY_LINK).stream(), onLinuxLink().stream())
                .toList();
    }

    /** {@link #all}, and the kernel against itself. That control shows that a test expects what Linux does. */
    public static List<Roles> withControl() {
        return Stream.concat(Stream.of(new Roles(RdmaStack.KERNEL, RdmaStack.KERNEL)), all().stream())
                .toList();
    }

    public static List<Roles> onLinuxLink() {
        return bothWays(RdmaStack.LINUX_LINK);
    }

    public static List<Roles> bothWays(RdmaStack jrxe) {
        return List.of(new Roles(jrxe, RdmaStack.KERNEL), new Roles(RdmaStack.KERNEL, jrxe));
    }

    @Override
    public String toString() {
        return client + " to " + server;
    }
}
