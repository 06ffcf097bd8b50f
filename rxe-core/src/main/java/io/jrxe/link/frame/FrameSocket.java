package io.jrxe.link.frame;

import io.jrxe.link.Waiter;
import io.jrxe.observe.Cause;
import io.jrxe.time.Timers;
import io.jrxe.wire.PacketBuffer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A Unix stream socket on which each frame follows its length, in four big-endian bytes, as with QEMU's {@code -netdev
 * stream}. It has one peer at a time, and takes another when that has left. Nothing blocks but {@link #await}. The
 * other methods of {@link Waiter} are for the progress thread, and the rest for use under the device's lock.
 */
final class FrameSocket implements Waiter {
    /** The longest IP packet behind an Ethernet header with two VLAN tags, and an FCS. */
    static final int MAX_FRAME_BYTES = 65_535 + 26;

    private static final int BUFFER_BYTES = 256 << 10;
    private static final int FRAMES_PER_READ = 64;
    private static final long RECONNECT_MILLIS = 50;

    /** Takes a frame, which is valid until it returns. */
    interface Receiver {
        void onFrame(PacketBuffer buffer, int start, int length);
    }

    private final Path path;
    private final Consumer<Cause> warnings;
    private final Selector selector;
    private final PacketBuffer input = PacketBuffer.allocateDirect(BUFFER_BYTES);
    private final ByteBuffer output = ByteBuffer.allocateDirect(BUFFER_BYTES);

    /** Null if the peer listens. */
    private @Nullable SelectionKey listener;

    private volatile @Nullable SelectionKey connection;
    private volatile boolean hasPeerLeft;
    private int inputStart;
    private int inputEnd;

    /** Connects if something listens at the path, and otherwise listens there. */
    FrameSocket(Path path, Consumer<Cause> warnings) throws IOException {
        this.path = path;
        this.warnings = warnings;
        this.selector = Selector.open();
        try {
            if (!tryConnect()) {
                listen();
            }
        } catch (IOException e) {
            selector.close();
            throw e;
        }
    }

    private boolean tryConnect() throws IOException {
        SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            channel.configureBlocking(false);
            channel.connect(UnixDomainSocketAddress.of(path));
            attach(channel);
            return true;
        } catch (IOException _) {
            channel.close();
            return false;
        }
    }

    private void listen() throws IOException {
        // A socket that refuses connections was left behind by a process that has ended.
        if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
            if (!isSocket()) {
                throw new IOException("another kind of file has that name");
            }
            Files.delete(path);
        }
        ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            server.bind(UnixDomainSocketAddress.of(path)).configureBlocking(false);
            listener = server.register(selector, SelectionKey.OP_ACCEPT);
        } catch (IOException e) {
            server.close();
            throw e;
        }
    }

    private boolean isSocket() throws IOException {
        int typeMask = 0xF000;
        int socketType = 0xC000;
        return ((int) Files.getAttribute(path, "unix:mode", LinkOption.NOFOLLOW_LINKS) & typeMask) == socketType;
    }

    private void attach(SocketChannel channel) throws IOException {
        connection = channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
        if (listener != null) {
            listener.interestOps(0);
        }
    }

    private void detach() {
        SelectionKey key = Objects.requireNonNull(connection);
        connection = null;
        inputStart = inputEnd = 0;
        output.clear();
        hasPeerLeft = true;
        try {
            key.channel().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (listener != null) {
            listener.interestOps(SelectionKey.OP_ACCEPT);
        }
    }

    /** Any thread may ask. */
    boolean isAttached() {
        return connection != null;
    }

    /** Any thread may ask. */
    boolean hasPeerLeft() {
        return hasPeerLeft;
    }

    /** Hands over a bounded number of frames, and returns whether more may be waiting. */
    boolean read(Receiver receiver) {
        if (connection == null && !findPeer()) {
            return false;
        }
        for (int frames = 0; frames < FRAMES_PER_READ; frames++) {
            while (!hasWholeFrame()) {
                if (!fill()) {
                    return false;
                }
            }
            int length = input.bytes().getInt(inputStart);
            inputStart += Integer.BYTES + length;
            receiver.onFrame(input, inputStart - length, length);
        }
        return true;
    }

    private boolean findPeer() {
        try {
            if (listener == null) {
                return tryConnect();
            }
            SocketChannel accepted = ((ServerSocketChannel) listener.channel()).accept();
            if (accepted != null) {
                attach(accepted);
            }
            return accepted != null;
        } catch (IOException _) {
            // The process is short of descriptors. The next iteration tries again.
            return false;
        }
    }

    private boolean hasWholeFrame() {
        int bytes = inputEnd - inputStart - Integer.BYTES;
        return bytes >= 0
                && Integer.compareUnsigned(input.bytes().getInt(inputStart), Math.min(bytes, MAX_FRAME_BYTES)) <= 0;
    }

    /** Returns whether it has read anything. */
    private boolean fill() {
        int kept = inputEnd - inputStart;
        if (kept >= Integer.BYTES && Integer.compareUnsigned(input.bytes().getInt(inputStart), MAX_FRAME_BYTES) > 0) {
            warnings.accept(Cause.of(
                    "Closed the connection on %s, since a frame's length reads 0x%08x. Put each frame's length, at most %d, before it in four big-endian bytes.",
                    path, input.bytes().getInt(inputStart), MAX_FRAME_BYTES));
            detach();
            return false;
        }
        input.bytes().put(0, input.bytes(), inputStart, kept);
        inputStart = 0;
        int bytes;
        try {
            bytes = channel().read(input.range(kept, BUFFER_BYTES - kept));
        } catch (IOException _) {
            // A peer that exits with unread frames resets the connection.
            bytes = -1;
        }
        inputEnd = kept + Math.max(0, bytes);
        if (bytes < 0) {
            detach();
        }
        return bytes > 0;
    }

    boolean hasUnsent() {
        return output.position() > 0;
    }

    boolean hasRoomFor(int frameBytes) {
        return output.remaining() >= Integer.BYTES + frameBytes;
    }

    /** Queues a frame. One for which there is no room is lost. */
    void add(ByteBuffer frame) {
        if (isAttached() && hasRoomFor(frame.remaining())) {
            output.putInt(frame.remaining()).put(frame);
        }
    }

    /** Writes what the socket takes. The progress thread wakes when it takes more. */
    void flush() {
        SelectionKey key = connection;
        if (key == null || output.position() == 0) {
            return;
        }
        try {
            channel().write(output.flip());
            output.compact();
        } catch (IOException _) {
            // The peer has left. Its last frames are still to be read, and then the end of the stream.
            output.clear();
        }
        int wanted = SelectionKey.OP_READ | (output.position() > 0 ? SelectionKey.OP_WRITE : 0);
        if (key.interestOps() != wanted) {
            key.interestOps(wanted);
            selector.wakeup();
        }
    }

    private SocketChannel channel() {
        return (SocketChannel) Objects.requireNonNull(connection).channel();
    }

    @Override
    public void onThreadStart() {}

    @Override
    public boolean await(long nanos, boolean watchSockets) {
        // To a selector, 0 means no limit.
        long millis = nanos == Timers.NEVER ? 0 : Math.ceilDiv(nanos, 1_000_000);
        if (listener == null && connection == null) {
            millis = millis == 0 ? RECONNECT_MILLIS : Math.min(millis, RECONNECT_MILLIS);
        }
        try {
            return (nanos == 0 ? selector.selectNow(_ -> {}) : selector.select(_ -> {}, millis)) > 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void wake() {
        selector.wakeup();
    }

    @Override
    public void close() {
        try (selector) {
            for (SelectionKey key : selector.keys()) {
                key.channel().close();
            }
            if (listener != null) {
                Files.deleteIfExists(path);
            }
        } catch (IOException e) {
            warnings.accept(Cause.of("Cannot remove the socket %s: %s.", path, e));
        }
    }
}
