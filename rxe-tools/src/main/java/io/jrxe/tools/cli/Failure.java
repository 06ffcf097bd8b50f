package io.jrxe.tools.cli;

/** Ends a subcommand with a message for its user: the cause, then the remedy. No stack trace is shown. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Failure(String causeAndRemedy) {
        super(causeAndRemedy);
    }

    public Failure(String causeAndRemedy, Throwable cause) {
        super(causeAndRemedy, cause);
    }
}
