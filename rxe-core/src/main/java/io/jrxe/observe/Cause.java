package io.jrxe.observe;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Why something failed. It captures values when it is made, and builds its text only when asked, on any thread. */
@FunctionalInterface
public interface Cause {
    String explain();

    /** A cause from a format and immutable arguments. */
    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be the module's only use of Error Prone's jar.
    static Cause of(String format, Object... arguments) {
        return () -> String.format(Locale.ROOT, format, arguments);
    }

    /** A cause whose text depends on the world outside: it is built when first asked for, and then stays the same. */
    static Cause memoized(Cause builder) {
        return new Cause() {
            private @Nullable String text;

            @Override
            public synchronized String explain() {
                if (text == null) {
                    text = builder.explain();
                }
                return text;
            }
        };
    }

    /** This cause, followed by another sentence. */
    default Cause then(Cause next) {
        return () -> (explain() + " " + next.explain()).strip();
    }
}
