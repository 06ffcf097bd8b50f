package io.jrxe.daemon.client;

import io.jrxe.daemon.abi.Shim;
import io.jrxe.daemon.linux.MessageBuffer;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** The reply to a request of the shim. The daemon makes one at a time. */
public final class Reply {
    private static final int CAPACITY = 60_000;

    private final MessageBuffer message = new MessageBuffer(CAPACITY);
    private final ByteBuffer bytes = message.bytes();
    private int length;
    private int tokenFiles;

    public Reply clear() {
        message.closeDescriptors();
        for (int at = 0; at < Shim.Reply.BYTES; at += Long.BYTES) {
            bytes.putLong(at, 0);
        }
        length = Shim.Reply.BYTES;
        tokenFiles = 0;
        return this;
    }

    void ask(Shim.Question question, long address, long subjectLength) {
        Shim.Reply.QUESTION.put(bytes, question.ordinal());
        Shim.Reply.ADDRESS.put(bytes, address);
        Shim.Reply.LENGTH.put(bytes, subjectLength);
    }

    void passFile(Shim.Kind kind, long number, int... descriptors) {
        Shim.Reply.KIND.put(bytes, kind.ordinal());
        Shim.Reply.FILE.put(bytes, number);
        for (int descriptor : descriptors) {
            message.pass(descriptor);
        }
    }

    void storeDescriptorAt(long address) {
        Shim.Reply.ADDRESS.put(bytes, address);
    }

    /** No command takes events from more than two files. */
    void takeTokens(long file, int count) {
        ByteBuffer tokens = Shim.Reply.TOKENS.in(bytes);
        Shim.Tokens.FILE.put(tokens, tokenFiles * Shim.Tokens.BYTES, file);
        Shim.Tokens.COUNT.put(tokens, tokenFiles++ * Shim.Tokens.BYTES, count);
    }

    /** Adds a line for standard error. */
    public void say(String line) {
        text(line.substring(0, Math.min(line.length(), Shim.JRXE_TEXT_BYTES / 4))
                .concat("\n"));
    }

    /** Adds as much of a text as fits. */
    public void text(String text) {
        byte[] encoded = text.getBytes(StandardCharsets.UTF_8);
        int fitting = Math.min(encoded.length, CAPACITY - length);
        bytes.put(length, encoded, 0, fitting);
        length += fitting;
    }

    /** Returns false if the peer has gone, or does not read its replies. A file that a failed call has opened closes. */
    public boolean send(int socket, long result) {
        if (result < 0) {
            message.closeDescriptors();
            Shim.Reply.KIND.put(bytes, Shim.Kind.NO_FILE.ordinal());
        }
        Shim.Reply.RESULT.put(bytes, result);
        return message.send(socket, length);
    }
}
