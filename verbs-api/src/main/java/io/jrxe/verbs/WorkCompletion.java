package io.jrxe.verbs;

/** The end of a work request. After an error only the ID, status, operation, QP number and explanation have meaning. */
public interface WorkCompletion {
    /** Returns the request's ID. */
    long id();

    /** Returns how the request ended. */
    CompletionStatus status();

    /** Returns what the request did. */
    Operation operation();

    /** Returns the bytes transferred. A UD receive counts its {@link Grh} too. */
    long length();

    /** Returns the number of the local queue pair. */
    int qpNumber();

    /** Returns the number of the queue pair that sent a received message. */
    int sourceQpNumber();

    /** Tells whether the message carried an immediate. */
    boolean hasImmediate();

    /** Returns the immediate, whose four bytes travel big-endian. */
    int immediate();

    /** Tells whether the message invalidated a local window. */
    boolean hasInvalidatedKey();

    /** Returns the key that the message invalidated. */
    int invalidatedKey();

    /** Tells whether the buffer starts with a {@link Grh}, as on UD. */
    boolean hasGrh();

    /** Returns the outcome and its cause in words, for people. The text is built by this call. */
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
