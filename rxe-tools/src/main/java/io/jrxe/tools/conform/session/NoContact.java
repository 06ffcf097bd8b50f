package io.jrxe.tools.conform.session;

/** Nothing comes from the device on a new connection, so nothing can be said about it. */
public final class NoContact extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public NoContact(String causeAndRemedy) {
        super(causeAndRemedy, null, false, false);
    }
}
