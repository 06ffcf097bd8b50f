package io.jrxe.tools.cli;

import java.util.Objects;

/** The version of jrxe. */
public final class Version {
    /** Comes from the jar's manifest, which loose classes lack. */
    public static final String NUMBER =
            Objects.requireNonNullElse(Version.class.getPackage().getImplementationVersion(), "unreleased");

    private Version() {}
}
