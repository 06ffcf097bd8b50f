package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.Field;
import io.jrxe.daemon.abi.Uverbs;
import io.jrxe.daemon.client.Call;
import io.jrxe.daemon.linux.Errno;
import java.nio.ByteBuffer;

/** One uverbs command whose header has been checked, and the place for its response (Linux: ib_uverbs_write). */
final class Request {
    /** Enough for any command, so that the fields which a shorter one leaves out read as zeros. */
    private static final int BODY_BYTES = 128;

    final Call call;
    final UverbsCommand command;

    /** The command's own struct. */
    final ByteBuffer body = Field.struct(BODY_BYTES);

    private final long responseAddress;
    private final int coreResponseBytes;
    private final int responseBytes;

    Request(Call call) {
        this.call = call;
        ByteBuffer bytes = call.copyIn();
        require(bytes.capacity() >= Uverbs.Header.BYTES);
        int code = Uverbs.Header.COMMAND.getInt(bytes);
        command = UverbsCommand.of(code);
        call.name(command.function);
        int inWords = Uverbs.Header.IN_WORDS.getInt(bytes);
        int outWords = Uverbs.Header.OUT_WORDS.getInt(bytes);
        int start = Uverbs.Header.BYTES;
        int length = bytes.capacity() - start;
        if ((code & UverbsCommand.EXTENDED) != 0) {
            require(length >= Uverbs.ExHeader.BYTES);
            require(call.length()
                    == start
                            + Uverbs.ExHeader.BYTES
                            + Long.BYTES * (inWords + Uverbs.ExHeader.PROVIDER_IN_WORDS.get(bytes, start)));
            responseAddress = Uverbs.ExHeader.RESPONSE.get(bytes, start);
            coreResponseBytes = Long.BYTES * outWords;
            responseBytes = coreResponseBytes + Long.BYTES * Uverbs.ExHeader.PROVIDER_OUT_WORDS.getInt(bytes, start);
            start += Uverbs.ExHeader.BYTES;
            length = Long.BYTES * inWords;
        } else {
            require(call.length() == (long) Integer.BYTES * inWords);
            responseAddress = length >= Long.BYTES ? bytes.getLong(start) : 0;
            coreResponseBytes = command.responseBytes;
            responseBytes = Integer.BYTES * outWords;
        }
        if (length < command.requestBytes || Math.min(coreResponseBytes, responseBytes) < command.responseBytes) {
            throw new Errno(Errno.ENOSPC, "The command or the room for its response is too short.");
        }
        body.put(0, bytes, start, Math.min(length, BODY_BYTES));
    }

    private static void require(boolean lengthFits) {
        if (!lengthFits) {
            throw Errno.invalid("The length of the command is not that in its header.");
        }
    }

    /** An extended command that creates an object begins as the plain one does, less the pointer to its response. */
    ByteBuffer bodyAsPlain() {
        return command.isExtended() ? Field.struct(Long.BYTES + BODY_BYTES).put(Long.BYTES, body, 0, BODY_BYTES) : body;
    }

    /** Throws unless the response has room for a provider's part of this size. */
    void requireProviderResponse(int bytes) {
        if (responseBytes - coreResponseBytes < bytes) {
            throw Errno.invalid(
                    "The response has no room for rxe's part. The provider may be older than rdma-core 38.");
        }
    }

    /** How much of an extended response the program takes. */
    int coreResponseBytes() {
        return coreResponseBytes;
    }

    void respond(ByteBuffer core) {
        respond(core, Field.struct(0));
    }

    /** The room for the provider's part must have been checked. */
    void respond(ByteBuffer core, ByteBuffer provider) {
        int coreBytes = Math.min(core.capacity(), coreResponseBytes);
        call.client().memory().copyOut(responseAddress, core, coreBytes);
        if (provider.capacity() > 0) {
            call.client().memory().copyOut(responseAddress + coreResponseBytes, provider, provider.capacity());
        }
    }

    /** Responds with a struct in which the shim stores the descriptor that the call passes. */
    void respondWithDescriptor(ByteBuffer core, Field descriptor) {
        respond(core);
        call.storeDescriptorAt(responseAddress + descriptor.offset());
    }
}
