package io.jrxe.verbs;

/**
 * A work completion ({@code struct ibv_wc}). If its status is an error, only the ID, status, operation, QP number and
 * explanation are valid.
 */
public interface WorkCompletion {
    /** Returns the request's ID ({@code wr_id}). */
    long id();

    /** Returns the status. */
    CompletionStatus status();

    /** Returns the operation. */
    Operation operation();

    /** Returns the number of bytes transferred ({@code byte_len}). On a UD receive it includes the {@link Grh}. */
    long length();

    /** Returns the number of the local queue pair. */
    int qpNumber();

    /** Returns the number of the queue pair that sent a received message. */
    int sourceQpNumber();

    /** Tells whether the message carried immediate data. */
    boolean hasImmediate();

    /** Returns the immediate data. On the wire it is big-endian. */
    int immediate();

    /** Tells whether the message invalidated a local window. */
    boolean hasInvalidatedKey();

    /** Returns the rkey that the message invalidated. */
    int invalidatedKey();

    /** Tells whether the buffer starts with a {@link Grh}, as on UD. */
    boolean hasGrh();

    /** Returns a human-readable description of the outcome and its cause. The text is built by this call. */
    String explain();

    /** Tells whether the status is {@code SUCCESS}. */
    default boolean succeeded() {
        return status() == CompletionStatus.SUCCESS;
    }

    /**
     * Returns this completion if it succeeded.
     *
     * @throws VerbsException with {@code IO} and the explanation otherwise
     */
    default WorkCompletion orThrow() {
        if (!succeeded()) {
            throw new VerbsException(VerbsException.Reason.IO, explain());
        }
        return this;
    }
}
