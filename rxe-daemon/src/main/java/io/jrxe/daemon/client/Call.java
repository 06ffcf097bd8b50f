package io.jrxe.daemon.client;

import io.jrxe.daemon.abi.Shim;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.memory.ProcessMemory;
import io.jrxe.observe.Cause;
import io.jrxe.verbs.VerbsException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One request of the shim, and the reply that is being made for it. */
public final class Call {
    /** Ends a command that needs something which only the shim knows. The shim sends the command again with the answer. */
    public static final class Unanswered extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private Unanswered() {
            super(null, null, false, false);
        }
    }

    private final Client client;
    private final ByteBuffer request;
    private final Reply reply;
    private String name = "write";
    private @Nullable Object outcome;

    public Call(Client client, ByteBuffer request, Reply reply) {
        this.client = client;
        this.request = request;
        this.reply = reply;
    }

    public Client client() {
        return client;
    }

    /** The address of the program's buffer. */
    public long address() {
        return Shim.Request.ADDRESS.get(request);
    }

    /** The length of the program's buffer. */
    public long length() {
        return Shim.Request.LENGTH.get(request);
    }

    /** The program's buffer, or as much of it as any command uses. */
    public ByteBuffer copyIn() {
        if (length() < 0) {
            throw Errno.invalid("No command is that long.");
        }
        return client.memory().copyIn(address(), (int) Math.min(length(), ProcessMemory.MAX_COPY_BYTES));
    }

    /** Fills the buffer of a read, and returns the length. */
    public int copyOut(ByteBuffer event) {
        if (Long.compareUnsigned(length(), event.capacity()) < 0) {
            throw Errno.invalid("An event has " + event.capacity() + " bytes.");
        }
        client.memory().copyOut(address(), event, event.capacity());
        return event.capacity();
    }

    /** The number of the file behind one of the program's descriptors, or 0. Nothing may have changed before this. */
    public long fileBehind(int descriptor) {
        return ask(Shim.Question.WHICH_FILE, descriptor, 0);
    }

    /** Whether Linux could pin a range of the program. Nothing may have changed before this. */
    public boolean canRegister(long start, long length, boolean writable) {
        return ask(writable ? Shim.Question.IS_WRITABLE : Shim.Question.IS_READABLE, start, length) != 0;
    }

    private long ask(Shim.Question question, long address, long length) {
        if (Shim.Request.QUESTION.getInt(request) == question.ordinal()) {
            return Shim.Request.ANSWER.get(request);
        }
        reply.ask(question, address, length);
        throw new Unanswered();
    }

    /** Takes over the descriptors, and passes them to the program. */
    public void passFile(Shim.Kind kind, long number, int... descriptors) {
        reply.passFile(kind, number, descriptors);
    }

    /** Has the shim store the descriptor that is passed at this address, to which the daemon has written already. */
    public void storeDescriptorAt(long address) {
        reply.storeDescriptorAt(address);
    }

    void takeTokens(long file, int count) {
        reply.takeTokens(file, count);
    }

    /** Sets the library function that the trace of calls names. */
    public void name(String function) {
        name = function;
    }

    /** Sets what the trace shows as the result: an object, or a {@link Cause}. */
    public void outcome(Object result) {
        outcome = result;
    }

    public void traceSuccess() {
        if (client.tracesCalls()) {
            reply.say(client.tracePrefix() + name + " = "
                    + (outcome instanceof Cause cause ? cause.explain() : Objects.requireNonNullElse(outcome, 0)));
        }
    }

    /** Leaves out those that the program never sees. */
    public void traceFailure(Errno failure) {
        if (client.tracesCalls() && failure.number() != Errno.EAGAIN && failure.number() != Errno.ENOTTY) {
            reply.say(client.tracePrefix() + name + " failed with errno " + failure.number() + ": "
                    + failure.getMessage());
        }
    }

    /** Gives a process its one line even if it has no log. It is for what no change to the program would cure. */
    public void explain(String causeAndRemedy) {
        if (client.isFirstExplanation()) {
            reply.say("jrxe: " + causeAndRemedy);
        }
    }

    public void explainIfAddressIsTaken(VerbsException failure) {
        if (failure.reason() == VerbsException.Reason.ADDRESS_IN_USE && !client.tracesCalls()) {
            explain(String.valueOf(failure.getMessage()));
        }
    }
}
