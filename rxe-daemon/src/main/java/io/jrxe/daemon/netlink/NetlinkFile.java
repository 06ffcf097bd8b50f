package io.jrxe.daemon.netlink;

import io.jrxe.daemon.abi.Shim;
import io.jrxe.daemon.client.Call;
import io.jrxe.daemon.client.Client;
import io.jrxe.daemon.client.Limit;
import io.jrxe.daemon.client.OpenFile;
import io.jrxe.daemon.client.OpenFiles;
import io.jrxe.daemon.client.Quota;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.EventLoop;
import io.jrxe.daemon.linux.Libc;
import io.jrxe.daemon.linux.SocketPair;
import io.jrxe.daemon.stack.Devices;
import io.jrxe.link.linux.NativeStruct;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;

/** An RDMA netlink socket. It takes no further request while the program has left answers unread. */
public final class NetlinkFile implements OpenFile {
    private static final NativeStruct DATAGRAM = NativeStruct.allocate(8192);

    private final OpenFiles files;
    private final Client client;
    private final Nldev nldev;
    private final Quota quota;
    private final int socket;
    private final ArrayDeque<byte[]> unsent = new ArrayDeque<>();

    private NetlinkFile(OpenFiles files, Client client, Nldev nldev, int socket) {
        this.files = files;
        this.client = client;
        this.nldev = nldev;
        this.quota = files.quota().forFile();
        this.socket = socket;
    }

    public static void open(OpenFiles files, Devices devices, Call call) {
        SocketPair pair = files.openSocket(Libc.SOCK_SEQPACKET);
        var file = new NetlinkFile(files, call.client(), new Nldev(files, devices, call.client()), pair.own());
        long number = files.add(file);
        call.client().retain();
        call.passFile(Shim.Kind.NETLINK, number, pair.passed());
        files.loop().watch(pair.own(), EventLoop.READABLE, hungUp -> {
            // A request that was sent just before the close is still carried out.
            if (!file.onReady() && hungUp) {
                files.release(number);
            }
        });
    }

    /** Returns whether it has taken a request. */
    private boolean onReady() {
        int length = unsent.isEmpty()
                ? Libc.RECV.call(socket, DATAGRAM.address(), DATAGRAM.bytes().capacity(), Libc.MSG_DONTWAIT)
                : 0;
        ByteBuffer rest = DATAGRAM.bytes().slice(0, Math.max(0, length)).order(ByteOrder.nativeOrder());
        while (rest.remaining() >= NetlinkRequest.HEADER_BYTES) {
            int bytes = rest.getInt(rest.position());
            if (bytes < NetlinkRequest.HEADER_BYTES || bytes > rest.remaining()) {
                break;
            }
            serve(rest.slice(rest.position(), bytes).order(rest.order()));
            rest.position(Math.min(rest.limit(), rest.position() + Attributes.aligned(bytes)));
        }
        sendReplies();
        return length > 0;
    }

    private void serve(ByteBuffer message) {
        var request = new NetlinkRequest(message, client.pid(), reply -> {
            unsent.add(reply);
            quota.add(Limit.NETLINK_MESSAGES, 1);
        });
        try {
            if (request.isCommand()) {
                nldev.serve(request, () -> quota.checkRoom(Limit.NETLINK_MESSAGES));
            }
            request.succeed();
        } catch (RuntimeException e) {
            request.fail(Errno.ofAny(e));
        }
    }

    private void sendReplies() {
        while (!unsent.isEmpty()) {
            byte[] reply = unsent.getFirst();
            DATAGRAM.bytes().put(0, reply);
            if (Libc.SEND.call(socket, DATAGRAM.address(), reply.length, Libc.MSG_DONTWAIT | Libc.MSG_NOSIGNAL)
                    == -Errno.EAGAIN) {
                break;
            }
            unsent.removeFirst();
            quota.add(Limit.NETLINK_MESSAGES, -1);
        }
        files.loop().changeInterest(socket, unsent.isEmpty() ? EventLoop.READABLE : EventLoop.WRITABLE);
    }

    @Override
    public void release() {
        quota.add(Limit.NETLINK_MESSAGES, -unsent.size());
        files.loop().close(socket);
        client.release();
    }
}
