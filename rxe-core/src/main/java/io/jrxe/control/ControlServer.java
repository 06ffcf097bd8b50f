package io.jrxe.control;

import io.jrxe.config.FaultPlan;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import jdk.net.ExtendedSocketOptions;

/**
 * Answers on this process's control socket, from a thread of its own, and only to the same user. Where the socket
 * cannot be opened the devices work as ever, and the commands do not find them.
 */
public final class ControlServer implements AutoCloseable {
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(1);

    /** What holds the devices of a process. It is called on the server's thread. */
    public interface Devices {
        List<DeviceStatus> status();

        /** Sets the plan of one program, or of all, and returns the process IDs of those that now have it. */
        List<Long> setFaults(FaultPlan plan, OptionalLong pid);
    }

    private final String kind;
    private final Devices devices;
    private final Thread thread;

    /** A plan may end the program, and the command must still get its answer. */
    private final ReentrantLock answering = new ReentrantLock();

    /** {@code kind} is "daemon" or "java". */
    public ControlServer(String kind, Devices devices) {
        this.kind = kind;
        this.devices = devices;
        this.thread = Thread.ofPlatform().name("jrxe-control").daemon().unstarted(this::run);
    }

    public void start() {
        thread.start();
    }

    private void run() {
        ControlSocket socket = ControlSocket.forThisProcess();
        try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            listener.bind(UnixDomainSocketAddress.of(socket.path()));
            Files.setPosixFilePermissions(socket.path(), PosixFilePermissions.fromString("rw-------"));
            UserPrincipal user = Files.getOwner(socket.path());
            ControlSocket.list(user);
            while (true) {
                serve(listener.accept(), user);
            }
        } catch (IOException | UnsupportedOperationException _) {
            // It has been closed, or this host has no such sockets.
        } finally {
            socket.delete();
        }
    }

    private void serve(SocketChannel channel, UserPrincipal user) {
        Future<?> timeout = ControlSocket.closeAfterTimeout(channel);
        try (channel) {
            if (channel.getOption(ExtendedSocketOptions.SO_PEERCRED).user().equals(user)) {
                Tree request = Tree.receive(channel);
                answering.lock();
                try {
                    answer(request).send(channel);
                } finally {
                    answering.unlock();
                }
            }
        } catch (IOException _) {
            // The command has gone, or is too slow.
        } finally {
            timeout.cancel(false);
        }
    }

    private Tree answer(Tree request) {
        var reply = new Tree().with("kind", kind);
        try {
            return switch (request.text("request")) {
                case "show" ->
                    reply.with(
                            "devices",
                            devices.status().stream().map(DeviceStatus::toTree).toList());
                case "faults" ->
                    reply.with(
                            "programs",
                            devices.setFaults(
                                    FaultPlan.parse(request.text("plan")),
                                    request.has("pid")
                                            ? OptionalLong.of(request.number("pid"))
                                            : OptionalLong.empty()));
                default -> reply.with("error", "Its release of jrxe is too old for this request.");
            };
        } catch (RuntimeException e) {
            return reply.with("error", String.valueOf(e.getMessage()));
        }
    }

    /** An interrupt closes the channel that the thread waits on. */
    @Override
    public void close() {
        try {
            if (answering.tryLock(CLOSE_TIMEOUT.toNanos(), TimeUnit.NANOSECONDS)) {
                answering.unlock();
            }
            thread.interrupt();
            var _ = thread.join(CLOSE_TIMEOUT);
        } catch (InterruptedException _) {
            thread.interrupt();
            Thread.currentThread().interrupt();
        }
    }
}
