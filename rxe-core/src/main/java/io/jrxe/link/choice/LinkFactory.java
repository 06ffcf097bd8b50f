package io.jrxe.link.choice;

import io.jrxe.config.LinkKind;
import io.jrxe.config.Settings;
import io.jrxe.host.HostNetwork;
import io.jrxe.link.LinkOptions;
import io.jrxe.link.SocketLink;
import io.jrxe.link.capture.Tap;
import io.jrxe.link.linux.LinuxLink;
import io.jrxe.link.netty.NettyLink;
import io.jrxe.link.shm.RingDirectory;
import io.jrxe.link.shm.SharedMemoryLink;
import io.jrxe.link.shm.SharedMemoryPort;
import io.jrxe.observe.Cause;
import io.jrxe.verbs.VerbsException;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes the link that the settings ask for. The classes of the other one are never loaded. */
public final class LinkFactory {
    private LinkFactory() {}

    /**
     * What a device would get here.
     *
     * @param receiveBufferBytes as the kernel counts it
     */
    public record LinkInfo(LinkKind kind, InetAddress ownAddress, boolean gso, int receiveBufferBytes) {}

    /** Why the Linux link is not chosen by itself, or nothing if it is. */
    public static Optional<String> obstacleToLinux() {
        if (!isSupportedPlatform()) {
            return Optional.of("it needs Linux on x86-64 or AArch64");
        }
        Module module = LinkFactory.class.getModule();
        return module.isNativeAccessEnabled()
                ? Optional.empty()
                : Optional.of("the JVM was started without --enable-native-access="
                        .concat(module.isNamed() ? module.getName() : "ALL-UNNAMED"));
    }

    private static boolean isSupportedPlatform() {
        String processor = System.getProperty("os.arch");
        return System.getProperty("os.name").equals("Linux")
                && (processor.equals("amd64") || processor.equals("aarch64"));
    }

    /** The link that a request comes to. */
    public static LinkKind resolve(LinkKind asked) {
        if (asked != LinkKind.AUTO) {
            return asked;
        }
        return obstacleToLinux().isEmpty() ? LinkKind.LINUX : LinkKind.NETTY;
    }

    /** Makes a link with no socket yet, whose thread is not started. */
    @SuppressWarnings("exports") // The tools only survey.
    public static SocketLink open(Settings settings, String threadName, Tap tap, Consumer<Cause> warnings) {
        LinkOptions options = LinkOptions.of(settings, threadName, tap, warnings);
        try {
            if (!sharesMemory(settings.link())) {
                return openSockets(settings.link(), options);
            }
            SocketLink sockets = openSockets(settings.link(), SharedMemoryPort.socketOptions(options));
            return new SharedMemoryLink(sockets, RingDirectory.ofThisHost(), options);
        } catch (IOException e) {
            throw new VerbsException(
                    VerbsException.Reason.IO, "Cannot start the link: " + e.getMessage() + ". Check `ulimit -n`.", e);
        }
    }

    /** Whether a request comes with the shared-memory port. Naming a link asks for UDP throughout. */
    public static boolean sharesMemory(LinkKind asked) {
        return asked == LinkKind.AUTO && System.getProperty("os.name").equals("Linux");
    }

    private static SocketLink openSockets(LinkKind asked, LinkOptions options) throws IOException {
        return resolve(asked) == LinkKind.LINUX ? openLinux(options) : new NettyLink(options);
    }

    private static SocketLink openLinux(LinkOptions options) throws IOException {
        if (!isSupportedPlatform()) {
            throw unusable(obstacleToLinux().orElseThrow(), null);
        }
        try {
            return new LinuxLink(options);
        } catch (LinkageError e) {
            throw unusable(obstacleToLinux().orElse("libc could not be linked"), e);
        }
    }

    private static VerbsException unusable(String why, @Nullable Throwable cause) {
        return new VerbsException(
                VerbsException.Reason.UNSUPPORTED,
                "The linux link cannot work: " + why + ". Use JRXE_LINK=netty.",
                cause);
    }

    /** Opens a link as a device would, and closes it again. */
    public static LinkInfo probe(Settings settings) {
        SocketLink link = open(settings, "jrxe-survey", Tap.NONE, _ -> {});
        try {
            var network = new HostNetwork(link, settings, System.nanoTime(), _ -> {});
            InetAddress own = network.gids().getFirst().address();
            return new LinkInfo(resolve(settings.link()), own, link.usesGso(), network.receiveBufferBytes());
        } finally {
            link.close();
        }
    }
}
