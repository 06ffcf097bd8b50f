package io.jrxe.tools.conform.session;

/** The set-up does not allow a scenario. Its message gives the reason and the remedy. */
public final class Untestable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Untestable(String reasonAndRemedy) {
        super(reasonAndRemedy, null, false, false);
    }
}
