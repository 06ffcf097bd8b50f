package io.jrxe.workload;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The model's assertions. */
final class Check {
    private Check() {}

    /** The arguments are turned into text only on failure. */
    @SuppressWarnings("AnnotateFormatMethod") // The module does not depend on Error Prone's jar.
    static void that(boolean condition, String message, @Nullable Object... arguments) {
        if (!condition) {
            throw new AssertionError(String.format(Locale.ROOT, message, arguments));
        }
    }
}
