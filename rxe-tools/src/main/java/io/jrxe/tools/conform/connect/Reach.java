package io.jrxe.tools.conform.connect;

import io.jrxe.tools.conform.session.NoContact;
import io.jrxe.tools.conform.session.Tester;
import io.jrxe.tools.conform.session.Timing;
import io.jrxe.tools.peer.LinkFlags;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;

/** What every target needs to reach its device. */
public record Reach(Device device, LinkFlags link, Tester tester, Reset reset) {
    /** How long a device's program may take to start, the first time or after a reset. */
    private static final Duration START_LIMIT = Duration.ofSeconds(30);

    /** How long a shell loop may take to start it again. */
    private static final Duration RESTART_LIMIT = Duration.ofSeconds(3);

    private static final Duration ARP_LIMIT = Duration.ofMillis(200);

    /** Our QP numbers count up from here, so that no connection gets the late packets of an earlier one. */
    static final int FIRST_QP = 0x100;

    /** Discards what the last connection has left, and runs the reset command. */
    void prepare(String scenario) throws IOException, InterruptedException {
        tester.discardUnread();
        reset.run(scenario);
    }

    Duration startLimit(boolean isFirst) {
        return tester.timing().scaled(isFirst || reset.exists() ? START_LIMIT : RESTART_LIMIT);
    }

    /** Returns our address toward a device, once that can be reached. */
    Gid gidToward(InetAddress peer) throws InterruptedException {
        Gid own = link.gidToward(device, peer).gid();
        if (!link.awaitFramePeer(
                device, Gid.of(peer), startLimit(true), tester.timing().scaled(ARP_LIMIT))) {
            throw new NoContact(
                    "Nothing has attached to the frame socket in %s. Start the device, or raise --time-scale."
                            .formatted(Timing.format(startLimit(true).toNanos())));
        }
        return own;
    }
}
