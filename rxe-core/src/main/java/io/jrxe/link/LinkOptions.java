package io.jrxe.link;

import io.jrxe.config.Settings;
import io.jrxe.link.capture.Tap;
import io.jrxe.observe.Cause;
import java.net.InetAddress;
import java.util.function.Consumer;

/**
 * What a link is made with.
 *
 * @param receiveBufferBytes what to ask of {@code SO_RCVBUF}
 * @param warnings called under the device's lock, so it must only queue them
 */
public record LinkOptions(
        String threadName, int udpPort, int receiveBufferBytes, boolean gso, Tap tap, Consumer<Cause> warnings) {
    /** Enough that a slow interface, and not the socket, is what holds a sender back. */
    public static final int SEND_BUFFER_BYTES = 1 << 20;

    public static LinkOptions of(Settings settings, String threadName, Tap tap, Consumer<Cause> warnings) {
        return new LinkOptions(threadName, settings.port(), settings.receiveBuffer(), settings.gso(), tap, warnings);
    }

    public LinkOptions withTap(Tap other) {
        return new LinkOptions(threadName, udpPort, receiveBufferBytes, gso, other, warnings);
    }

    public void warnOfClearDontFragment(InetAddress address, String systemError) {
        warnings.accept(Cause.of(
                "This host cannot set Don't Fragment on %s (%s), as under gVisor. jrxe peers work, but Linux and NICs "
                        + "will drop the packets. Use IPv6 with them.",
                address.getHostAddress(), systemError));
    }
}
