package io.jrxe.daemon;

import io.jrxe.daemon.abi.Shim;
import io.jrxe.daemon.client.Call;
import io.jrxe.daemon.client.Client;
import io.jrxe.daemon.client.Clients;
import io.jrxe.daemon.client.OpenFile;
import io.jrxe.daemon.client.OpenFiles;
import io.jrxe.daemon.client.Reply;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.EventLoop;
import io.jrxe.daemon.linux.Libc;
import io.jrxe.daemon.linux.MessageBuffer;
import io.jrxe.daemon.netlink.NetlinkFile;
import io.jrxe.daemon.stack.Devices;
import io.jrxe.daemon.sysfs.SysfsTrees;
import io.jrxe.daemon.ucma.CmHandles;
import io.jrxe.daemon.ucma.UcmaFile;
import io.jrxe.daemon.uverbs.UverbsFile;
import io.jrxe.link.linux.NativeStruct;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Accepts the connections of the daemon's user, and passes their requests to the files that they name. */
final class Server {
    private static final int SO_PEERCRED = 17;
    private static final int F_SETFL = 4;
    private static final int BACKLOG = 4096;
    private static final int MAX_REQUEST_BYTES = 64 << 10;
    private static final Shim.Operation[] OPERATIONS = Shim.Operation.values();

    /** What the server needs of the daemon. */
    interface Control {
        String status();

        void stop();
    }

    private final EventLoop loop;
    private final Devices devices;
    private final Clients clients;
    private final OpenFiles files;
    private final SysfsTrees sysfs;
    private final Control control;
    private final CmHandles cmHandles = new CmHandles();
    private final Set<Connection> connections = new HashSet<>();
    private final MessageBuffer request = new MessageBuffer(MAX_REQUEST_BYTES);
    private final Reply reply = new Reply();
    private final NativeStruct credentials = NativeStruct.allocate(4 * Integer.BYTES);
    private final int uid = (int) Libc.GETEUID.callWide(0, 0, 0, 0, 0, 0);
    private boolean isAccepting = true;

    Server(EventLoop loop, Devices devices, Clients clients, OpenFiles files, SysfsTrees sysfs, Control control) {
        this.loop = loop;
        this.devices = devices;
        this.clients = clients;
        this.files = files;
        this.sysfs = sysfs;
        this.control = control;
        // The starter has listened already. Doing so again makes peers see the daemon's process ID.
        if (Libc.LISTEN.call(Shim.JRXE_LISTENER, BACKLOG) < 0) {
            throw Errno.invalid("The daemon was given no socket. Start it with `jrxe daemon --foreground`.");
        }
        Libc.FCNTL.call(Shim.JRXE_LISTENER, F_SETFL, Libc.NONBLOCK);
        loop.watch(Shim.JRXE_LISTENER, EventLoop.READABLE, _ -> accept());
    }

    boolean hasConnections() {
        return !connections.isEmpty();
    }

    private void accept() {
        int socket = Libc.ACCEPT4.call(Shim.JRXE_LISTENER, 0, 0, Libc.NONBLOCK | Libc.CLOEXEC);
        if (socket < 0) {
            // With no descriptor left, the listener would stay readable.
            setAccepting(socket != -Errno.EMFILE);
            return;
        }
        credentials.bytes().putInt(4, ~uid).putInt(12, 3 * Integer.BYTES);
        Libc.GETSOCKOPT.call(
                socket, Libc.SOL_SOCKET, SO_PEERCRED, credentials.address(), credentials.address() + 12, 0);
        if (credentials.bytes().getInt(4) != uid) {
            Libc.close(socket);
            return;
        }
        var connection = new Connection(socket, credentials.bytes().getInt(0));
        connections.add(connection);
        loop.watch(socket, EventLoop.READABLE, hungUp -> onReady(connection, hungUp));
    }

    private void setAccepting(boolean accepts) {
        if (accepts != isAccepting) {
            isAccepting = accepts;
            loop.changeInterest(Shim.JRXE_LISTENER, accepts ? EventLoop.READABLE : 0);
        }
    }

    private void onReady(Connection connection, boolean hungUp) {
        int length = hungUp ? 0 : request.receive(connection.socket);
        if (length == -Errno.EAGAIN) {
            return;
        }
        int operation = Shim.Request.OPERATION.getInt(request.bytes());
        if (length < Shim.Request.BYTES || operation < 0 || operation >= OPERATIONS.length || connection.awaitsReply) {
            close(connection);
        } else {
            reply.clear();
            long result = serve(connection, OPERATIONS[operation], length);
            if (!connection.awaitsReply && !reply.send(connection.socket, result)) {
                close(connection);
            }
        }
        request.closeDescriptors();
    }

    private long serve(Connection connection, Shim.Operation operation, int length) {
        try {
            return switch (operation) {
                case PING -> 0;
                case STATUS -> succeedWith(control.status());
                case STOP -> stop(connection);
                case HELLO -> greet(connection, length);
                case SYSFS -> succeedWith(sysfs.rootFor(clientOf(connection)).toString());
                case OPEN -> open(new Call(clientOf(connection), request.bytes(), reply));
                case WRITE, READ, IOCTL -> callFile(new Call(clientOf(connection), request.bytes(), reply), operation);
                case UNMAP -> unmap(clientOf(connection));
                case EXIT -> beforeExit(connection);
            };
        } catch (RuntimeException e) {
            Errno failure = Errno.ofAny(e);
            // The libraries try several times before they give up.
            if (connection.client == null || connection.client.isFirstExplanation()) {
                reply.say("jrxe: " + failure.getMessage());
            }
            return -failure.number();
        }
    }

    private long succeedWith(String text) {
        reply.text(text);
        return 0;
    }

    private static Client clientOf(Connection connection) {
        if (connection.client == null) {
            throw Errno.invalid("The process has not introduced itself.");
        }
        return connection.client;
    }

    /** Returns the daemon's process ID, unless that would mean something else to the process. */
    private long greet(Connection connection, int length) {
        if (connection.client != null) {
            throw Errno.invalid("The process has introduced itself already.");
        }
        files.checkRoomAbove(connection.socket);
        connection.client = clients.greet(request, length, connection.pid);
        return connection.pid == connection.client.pid()
                ? ProcessHandle.current().pid()
                : 0;
    }

    private long open(Call call) {
        if (call.length() == Shim.Kind.NETLINK.ordinal()) {
            NetlinkFile.open(files, devices, call);
            return 0;
        }
        call.client().beforeOpeningDevice();
        if (call.length() == Shim.Kind.UVERBS.ordinal()) {
            return UverbsFile.open(files, call);
        }
        UcmaFile.open(files, cmHandles, call);
        return 0;
    }

    private long callFile(Call call, Shim.Operation operation) {
        OpenFile file = files.find(Shim.Request.FILE.get(request.bytes()));
        if (file == null) {
            return -Shim.JRXE_LOST;
        }
        try {
            long result = call.length();
            switch (operation) {
                case WRITE -> file.write(call);
                case IOCTL -> file.ioctl(call);
                default -> result = file.read(call);
            }
            call.traceSuccess();
            return result;
        } catch (Call.Unanswered _) {
            return -Errno.EINVAL;
        } catch (RuntimeException e) {
            Errno failure = Errno.ofAny(e);
            call.traceFailure(failure);
            return -failure.number();
        }
    }

    private long unmap(Client client) {
        // A buffer may be unmapped straight after its post.
        files.all().forEach(file -> file.takePosts(client));
        client.registrations()
                .onUnmapping(Shim.Request.ADDRESS.get(request.bytes()), Shim.Request.LENGTH.get(request.bytes()));
        return 0;
    }

    private long beforeExit(Connection connection) {
        Client client = clientOf(connection);
        files.all().forEach(file -> file.takePosts(client));
        client.stack().takeTurn();
        connection.awaitsReply = true;
        client.flush(() -> loop.execute(() -> {
            connection.awaitsReply = false;
            if (!connection.isClosed) {
                reply.clear().send(connection.socket, 0);
            }
        }));
        return 0;
    }

    /** The connection stays open, so that its end shows the end of the process. */
    private long stop(Connection connection) {
        connections.remove(connection);
        control.stop();
        return 0;
    }

    private void close(Connection connection) {
        connection.isClosed = true;
        connections.remove(connection);
        loop.close(connection.socket);
        if (connection.client != null) {
            connection.client.release();
        }
        setAccepting(true);
    }

    /** Frees the socket's name first, so that a program which finds its connection closed can start another daemon. */
    void close() {
        isAccepting = true;
        loop.close(Shim.JRXE_LISTENER);
        List.copyOf(connections).forEach(this::close);
    }
}
