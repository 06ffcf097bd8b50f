package io.jrxe.interop.lab;

import java.util.List;
import java.util.stream.Stream;

/** Who takes the first step, as client or requester, and who answers. */
public record Roles(Side client, Side server) {
    /** Both links in both roles. */
    public static List<Roles> all() {
        return Stream.concat(bothWays(Side.NETTY_LINK).stream(), onTunedLink().stream())
                .toList();
    }

    /** {@link #all}, and as a control the kernel against itself: it shows that a test expects what Linux does. */
    public static List<Roles> withControl() {
        return Stream.concat(Stream.of(new Roles(Side.KERNEL, Side.KERNEL)), all().stream())
                .toList();
    }

    public static List<Roles> onTunedLink() {
        return bothWays(Side.TUNED_LINK);
    }

    public static List<Roles> bothWays(Side jrxe) {
        return List.of(new Roles(jrxe, Side.KERNEL), new Roles(Side.KERNEL, jrxe));
    }

    @Override
    public String toString() {
        return client + " to " + server;
    }
}
