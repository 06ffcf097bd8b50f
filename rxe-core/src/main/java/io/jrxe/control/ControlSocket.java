package io.jrxe.control;

import io.jrxe.config.FaultPlan;
import io.jrxe.host.HostAddresses;
import java.io.IOException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The file of a process's control socket. Its name has the network namespace and the process ID. */
public record ControlSocket(Path path, long pid) {
    /** Not {@code java.io.tmpdir}, which build tools set for each process. */
    private static final Path DIRECTORY = Path.of("/tmp");

    private static final Pattern NAME = Pattern.compile("\\.jrxe-(\\d+)-(\\d{1,18})-\\p{XDigit}+");
    private static final long TIMEOUT_SECONDS = 5;

    /** The random part keeps another user from taking the name first. */
    static ControlSocket forThisProcess() {
        long pid = ProcessHandle.current().pid();
        String random = Long.toHexString(new SplittableRandom().nextLong());
        return new ControlSocket(
                DIRECTORY.resolve(
                        String.join("-", ".jrxe", HostAddresses.networkNamespace(), Long.toString(pid), random)),
                pid);
    }

    /** The sockets of this user's processes in this network namespace, by process ID. */
    public static List<ControlSocket> list() throws IOException {
        Path probe = Files.createTempFile(DIRECTORY, "jrxe", null);
        try {
            return list(Files.getOwner(probe));
        } finally {
            Files.delete(probe);
        }
    }

    /** Also deletes those that killed processes have left, in any namespace. */
    static List<ControlSocket> list(UserPrincipal user) throws IOException {
        List<ControlSocket> sockets = new ArrayList<>();
        String namespace = HostAddresses.networkNamespace();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(DIRECTORY, ".jrxe-*")) {
            for (Path file : files) {
                Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
                if (name.matches()) {
                    var socket = new ControlSocket(file, Long.parseLong(name.group(2)));
                    if (socket.isLiveSocketOf(user) && name.group(1).equals(namespace)) {
                        sockets.add(socket);
                    }
                }
            }
        }
        sockets.sort(Comparator.comparingLong(ControlSocket::pid));
        return sockets;
    }

    /** A process that cannot be seen may be in another PID namespace, so only a refused connection proves its end. */
    private boolean isLiveSocketOf(UserPrincipal user) {
        try {
            if (!Files.getOwner(path, LinkOption.NOFOLLOW_LINKS).equals(user)) {
                return false;
            }
            if (ProcessHandle.of(pid).isEmpty()) {
                ask(null);
            }
            return true;
        } catch (ConnectException _) {
            delete();
            return false;
        } catch (IOException _) {
            return false;
        }
    }

    void delete() {
        var _ = path.toFile().delete();
    }

    /** Returns a tree with the process's {@code kind} and its {@code devices}. */
    public Tree show() throws IOException {
        return ask(new Tree().with("request", "show"));
    }

    /** Sets the plan of one program, or of all, and returns a tree whose member "programs" lists those that now have it. */
    public Tree setFaults(FaultPlan plan, OptionalLong program) throws IOException {
        Tree request = new Tree().with("request", "faults").with("plan", plan);
        program.ifPresent(only -> request.with("pid", only));
        return ask(request);
    }

    /** Without a request, it only connects. */
    private Tree ask(@Nullable Tree request) throws IOException {
        try (SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX)) {
            Future<?> timeout = closeAfterTimeout(channel);
            try {
                channel.connect(UnixDomainSocketAddress.of(path));
                if (request == null) {
                    return new Tree();
                }
                request.send(channel);
                Tree reply = Tree.receive(channel);
                if (reply.has("error")) {
                    throw new IOException(reply.text("error"));
                }
                return reply;
            } finally {
                timeout.cancel(false);
            }
        } catch (ClosedChannelException e) {
            throw new IOException("It did not answer in " + TIMEOUT_SECONDS + " s. Is it stopped?", e);
        }
    }

    /** A blocking channel has no timeout of its own. */
    static Future<?> closeAfterTimeout(SocketChannel channel) {
        return ForkJoinPool.commonPool()
                .schedule(
                        () -> {
                            channel.close();
                            return channel;
                        },
                        TIMEOUT_SECONDS,
                        TimeUnit.SECONDS);
    }
}
