package io.jrxe.daemon.ucma;

import io.jrxe.daemon.abi.Field;
import io.jrxe.daemon.abi.Ucma;
import io.jrxe.daemon.client.Call;
import io.jrxe.daemon.linux.Errno;
import java.nio.ByteBuffer;

/** One ucma command whose header has been checked (Linux: ucma_write). */
final class CmRequest {
    final Call call;
    final UcmaCommand command;

    /** The command's own struct. */
    final ByteBuffer body;

    private final int responseBytes;

    CmRequest(Call call) {
        this.call = call;
        ByteBuffer bytes = call.copyIn();
        if (bytes.capacity() < Ucma.Header.BYTES) {
            throw Errno.invalid("The command is shorter than its header.");
        }
        command = UcmaCommand.of(Ucma.Header.CMD.getInt(bytes));
        call.name(command.function);
        int length = Ucma.Header.IN.getInt(bytes);
        if (length < command.requestBytes || Ucma.Header.BYTES + length > call.length()) {
            throw Errno.invalid("The length of the command is not that in its header, or is too short.");
        }
        body = bytes.slice(Ucma.Header.BYTES, command.requestBytes).order(bytes.order());
        responseBytes = Ucma.Header.OUT.getInt(bytes);
    }

    /** Writes the start of a struct to the pointer in a member of the command. */
    void respond(Field pointer, ByteBuffer response, int bytes) {
        if (responseBytes < bytes) {
            throw new Errno(Errno.ENOSPC, "The room for the response is too short.");
        }
        call.client().memory().copyOut(pointer.get(body), response, bytes);
    }

    /** Responds with a struct that is one number. */
    void respond(Field pointer, int number) {
        respond(pointer, Field.struct(Integer.BYTES).putInt(0, number), Integer.BYTES);
    }
}
