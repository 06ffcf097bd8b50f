package io.jrxe.tools.twin;

import io.jrxe.tools.cli.ToolException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The default side channel, over TCP. */
public final class TcpChannel implements SideChannel {
    private static final int CONNECT_TIMEOUT_MILLIS = 10_000;
    private static final int WAIT_MILLIS = 1000;
    /**
     * An item is written in one piece. If it is still incomplete after this many waits, the peer sent one of another
     * length.
     */
    private static final int MAX_WAITS = 5;

    private final SocketChannel socket;
    private final Selector selector;
    private final InetAddress peer;
    /** Holds the longest item, the 256 addresses of ibv_srq_pingpong. */
    private final ByteBuffer receiveBuffer = ByteBuffer.allocateDirect(16 << 10);

    private boolean ended;

    private TcpChannel(SocketChannel socket) throws IOException {
        this.socket = socket;
        peer = socket.socket().getInetAddress();
        selector = Selector.open();
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        socket.configureBlocking(false).register(selector, SelectionKey.OP_READ);
    }

    /** Waits for one client, without a limit. {@code listening} runs once a client could connect. */
    static TcpChannel accept(InetSocketAddress local, Runnable listening) throws IOException {
        try (ServerSocketChannel listener = listen(local, "-p")) {
            listening.run();
            return new TcpChannel(listener.accept());
        }
    }

    /** {@code portFlag} is the option that a user would change if the port is taken. */
    public static ServerSocketChannel listen(InetSocketAddress local, String portFlag) throws IOException {
        var listener = ServerSocketChannel.open();
        try {
            return listener.bind(local);
        } catch (IOException e) {
            listener.close();
            throw new ToolException(
                    "Cannot listen on TCP port %d: %s. Choose another with %s."
                            .formatted(local.getPort(), e.getMessage(), portFlag),
                    e);
        }
    }

    /** Returns the next client, or null if none comes in time. */
    public static @Nullable TcpChannel accept(ServerSocketChannel listener, Duration limit) throws IOException {
        listener.socket().setSoTimeout(Math.clamp(limit.toMillis(), 1, Integer.MAX_VALUE));
        try {
            return new TcpChannel(listener.socket().accept().getChannel());
        } catch (SocketTimeoutException _) {
            return null;
        }
    }

    /** Keeps trying for {@code retryTimeout} while the server refuses. */
    public static TcpChannel connect(InetSocketAddress server, Duration retryTimeout)
            throws IOException, InterruptedException {
        long start = System.nanoTime();
        while (true) {
            SocketChannel socket = SocketChannel.open();
            try {
                socket.socket().connect(server, CONNECT_TIMEOUT_MILLIS);
                return new TcpChannel(socket);
            } catch (IOException e) {
                socket.close();
                if (!(e instanceof ConnectException) || System.nanoTime() - start > retryTimeout.toNanos()) {
                    throw new ToolException(
                            "Couldn't connect to %s:%d: %s. Start the server first, with the same port."
                                    .formatted(server.getHostString(), server.getPort(), e.getMessage()),
                            e);
                }
            }
            Thread.sleep(CONNECT_RETRY_INTERVAL);
        }
    }

    @Override
    public InetAddress peer() {
        return peer;
    }

    @Override
    public void write(byte[] item) {
        ByteBuffer rest = ByteBuffer.wrap(item);
        try {
            socket.write(rest);
            for (int waits = 0; rest.hasRemaining() && waits < MAX_WAITS; waits++) {
                awaitInput();
                socket.write(rest);
            }
        } catch (IOException _) {
            ended = true;
        }
        if (rest.hasRemaining()) {
            throw peerLeftEarly();
        }
    }

    @Override
    public boolean read(byte[] item) {
        int waits = 0;
        while (receiveBuffer.position() < item.length) {
            if (ended) {
                throw peerLeftEarly();
            }
            if (!awaitInput()) {
                if (receiveBuffer.position() == 0) {
                    return false;
                }
                if (++waits == MAX_WAITS) {
                    throw SideChannel.protocolMismatch(item.length + " bytes");
                }
            }
        }
        receiveBuffer.flip().get(item).compact();
        return true;
    }

    @Override
    public boolean peerLeft() {
        fill();
        return ended;
    }

    @Override
    public boolean hasUnreadItem() {
        fill();
        return receiveBuffer.position() > 0;
    }

    @Override
    public long packetsReceived() {
        return 0;
    }

    /** Waits briefly for the peer to close too. Some releases of perftest fail if their final write does. */
    public void finish() {
        try {
            socket.shutdownOutput();
        } catch (IOException _) {
            return;
        }
        for (int waits = 0; !ended && waits < MAX_WAITS; waits++) {
            receiveBuffer.clear();
            awaitInput();
        }
    }

    /** Tells whether bytes, or the end of the stream, arrived within one wait. */
    private boolean awaitInput() {
        Watchdog.stopIfInterrupted();
        try {
            selector.select(_ -> {}, WAIT_MILLIS);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return fill();
    }

    private boolean fill() {
        int before = receiveBuffer.position();
        try {
            int bytes;
            do {
                bytes = socket.read(receiveBuffer);
            } while (bytes > 0);
            ended |= bytes < 0;
        } catch (IOException _) {
            // A peer that dies with unread input resets the connection.
            ended = true;
        }
        return ended || receiveBuffer.position() > before;
    }

    @Override
    public void close() {
        try (socket) {
            selector.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
