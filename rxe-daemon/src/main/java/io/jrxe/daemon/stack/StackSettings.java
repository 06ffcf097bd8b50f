package io.jrxe.daemon.stack;

import io.jrxe.config.LinkKind;
import io.jrxe.config.Settings;
import io.jrxe.verbs.Mtu;
import java.time.Duration;

/**
 * The settings of an engine and its sockets. Processes share a {@link Stack} if these are equal.
 *
 * @param opensSockets false if packets can only stay within the stack
 */
public record StackSettings(
        int port,
        Mtu mtu,
        LinkKind link,
        boolean strict,
        boolean gso,
        int receiveBuffer,
        boolean acceptClearDf,
        Duration slowPeerLimit,
        boolean opensSockets) {
    public static StackSettings of(Settings all) {
        return of(all, /* opensSockets= */ true);
    }

    /** The defaults, for a stack that nothing outside it can see. */
    public static StackSettings withoutSockets() {
        return of(Settings.builder().buildIsolated(), /* opensSockets= */ false);
    }

    private static StackSettings of(Settings all, boolean opensSockets) {
        return new StackSettings(
                all.port(),
                all.mtu(),
                all.link(),
                all.strict(),
                all.gso(),
                all.receiveBuffer(),
                all.acceptClearDf(),
                all.slowPeerLimit(),
                opensSockets);
    }

    /** Naming a link asks for real UDP throughout. */
    boolean skipsSocket() {
        return link == LinkKind.AUTO;
    }

    /** The daemon has no Netty, so for that link it sends as Netty does: one packet at a time. */
    boolean usesGso() {
        return gso && link != LinkKind.NETTY;
    }
}
