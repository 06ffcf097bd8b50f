package io.jrxe.daemon;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Skips a test that this machine cannot run, or fails it under {@code -Djrxe.tools=required}. */
final class Prerequisites {
    private Prerequisites() {}

    static void require(boolean isMet, String whatIsMissing) {
        if ("required".equals(System.getProperty("jrxe.tools"))) {
            assertTrue(isMet, whatIsMissing);
        }
        assumeTrue(isMet, whatIsMissing);
    }

    static void requireTool(String name) {
        require(
                Arrays.stream((System.getenv("PATH") + ":/usr/sbin:/sbin").split(":", -1))
                        .anyMatch(directory -> Files.isExecutable(Path.of(directory, name))),
                name + " is not installed.");
    }
}
