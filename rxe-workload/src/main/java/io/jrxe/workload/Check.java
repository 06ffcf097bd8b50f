package io.jrxe.workload;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The model's verdicts. */
final class Check {
    private Check() {}

    /** The arguments are turned into text only on failure. */
    @SuppressWarnings("AnnotateFormatMethod") // The module does not depend on Error Prone's jar.
    static void that(boolean holds, String otherwise, @Nullable Object... arguments) {
        if (!holds) {
            throw new AssertionError(String.format(Locale.ROOT, otherwise, arguments));
        }
    }
}
