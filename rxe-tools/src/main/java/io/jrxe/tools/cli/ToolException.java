package io.jrxe.tools.cli;

/** Ends a subcommand with a message for its user: the cause, then the remedy. No stack trace is shown. */
public final class ToolException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public ToolException(String causeAndRemedy) {
        super(causeAndRemedy);
    }

    public ToolException(String causeAndRemedy, Throwable cause) {
        super(causeAndRemedy, cause);
    }
}
