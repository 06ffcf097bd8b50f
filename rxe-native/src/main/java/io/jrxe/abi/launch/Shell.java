package io.jrxe.abi.launch;

/** Text for a POSIX shell. */
public final class Shell {
    private Shell() {}

    /** Returns {@code name='value'}, quoted so that the value may hold any character. */
    public static String assignment(String name, String value) {
        return name + "='" + value.replace("'", "'\\''") + "'";
    }
}
