package io.jrxe.daemon.netlink;

import io.jrxe.daemon.abi.Field;
import io.jrxe.daemon.linux.Errno;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One message of a program, and the messages that answer it. */
final class NetlinkRequest {
    static final int HEADER_BYTES = 16;

    private static final int NLMSG_ERROR = 2;
    private static final int NLMSG_DONE = 3;
    private static final int NLMSG_MIN_TYPE = 16;
    private static final int NLM_F_REQUEST = 1;
    private static final int NLM_F_MULTI = 2;
    private static final int NLM_F_ACK = 4;
    private static final int NLM_F_DUMP = 0x300;
    private static final int NLM_F_CAPPED = 0x100;
    private static final int NLM_F_ACK_TLVS = 0x200;
    private static final int NLMSGERR_ATTR_MSG = 1;
    private static final int ATTRIBUTE_CODE_BITS = 0x3FFF;

    private final ByteBuffer message;
    private final int type;
    private final int flags;
    private final int port;
    private final Consumer<byte[]> replies;

    /** {@code message} has at least a header. {@code port} is that of the program's socket. */
    NetlinkRequest(ByteBuffer message, int port, Consumer<byte[]> replies) {
        this.message = message;
        this.type = message.getChar(4);
        this.flags = message.getChar(6);
        this.port = port;
        this.replies = replies;
    }

    /** Other messages are passed over, as on Linux. */
    boolean isCommand() {
        return (flags & NLM_F_REQUEST) != 0 && type >= NLMSG_MIN_TYPE;
    }

    NldevCommand command() {
        return NldevCommand.ofMessageType(type);
    }

    boolean isDump() {
        return (flags & NLM_F_DUMP) == NLM_F_DUMP;
    }

    private @Nullable ByteBuffer find(NldevAttribute attribute) {
        for (int at = HEADER_BYTES; at + Attributes.HEADER_BYTES <= message.limit(); ) {
            int length = message.getChar(at);
            if (length < Attributes.HEADER_BYTES || length > message.limit() - at) {
                throw Errno.invalid("An attribute runs past the end of its message");
            }
            if ((message.getChar(at + 2) & ATTRIBUTE_CODE_BITS) == attribute.code) {
                return message.slice(at + Attributes.HEADER_BYTES, length - Attributes.HEADER_BYTES)
                        .order(message.order());
            }
            at += Attributes.aligned(length);
        }
        return null;
    }

    boolean has(NldevAttribute attribute) {
        return find(attribute) != null;
    }

    private ByteBuffer require(NldevAttribute attribute) {
        ByteBuffer value = find(attribute);
        if (value == null || value.limit() < attribute.bytes) {
            throw Errno.invalid("The request lacks its " + attribute);
        }
        return value;
    }

    long number(NldevAttribute attribute) {
        return new Field("value", 0, attribute.bytes).get(require(attribute));
    }

    String text(NldevAttribute attribute) {
        return StandardCharsets.UTF_8.decode(require(attribute)).toString().split("\0", 2)[0];
    }

    void reply(Attributes attributes) {
        send(type, isDump() ? NLM_F_MULTI : 0, attributes.toBytes());
    }

    /** Ends a dump, or acknowledges another request if that was asked for. */
    void succeed() {
        if (isCommand() && isDump()) {
            send(NLMSG_DONE, NLM_F_MULTI, new byte[Integer.BYTES]);
        } else if ((flags & NLM_F_ACK) != 0) {
            acknowledge(0, new Attributes());
        }
    }

    /** The {@code rdma} command prints the cause, if there is one, and adds a full stop. */
    void fail(Errno failure) {
        String cause = String.valueOf(failure.getMessage());
        acknowledge(
                -failure.number(),
                cause.isEmpty()
                        ? new Attributes()
                        : new Attributes().put(NLMSGERR_ATTR_MSG, cause.substring(0, Math.min(cause.length(), 512))));
    }

    private void acknowledge(int result, Attributes details) {
        send(
                NLMSG_ERROR,
                NLM_F_CAPPED | (details.length() > 0 ? NLM_F_ACK_TLVS : 0),
                Field.struct(Integer.BYTES + HEADER_BYTES + details.length())
                        .putInt(result)
                        .put(message.slice(0, HEADER_BYTES))
                        .put(details.toBytes())
                        .array());
    }

    private void send(int replyType, int replyFlags, byte[] payload) {
        int length = HEADER_BYTES + payload.length;
        replies.accept(Field.struct(length)
                .putInt(length)
                .putShort((short) replyType)
                .putShort((short) replyFlags)
                .putInt(message.getInt(8))
                .putInt(port)
                .put(payload)
                .array());
    }
}
