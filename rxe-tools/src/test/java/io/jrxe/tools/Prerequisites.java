package io.jrxe.tools;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

/** What a test needs of the machine. */
public final class Prerequisites {
    private Prerequisites() {}

    /** Skips the test, or fails it under {@code -Djrxe.tools=required}. */
    public static void require(boolean isMet, String whatIsMissing) {
        if ("required".equals(System.getProperty("jrxe.tools"))) {
            assertTrue(isMet, whatIsMissing);
        }
        assumeTrue(isMet, whatIsMissing);
    }
}
