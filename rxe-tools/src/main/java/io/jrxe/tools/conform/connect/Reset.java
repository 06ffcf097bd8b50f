package io.jrxe.tools.conform.connect;

import io.jrxe.tools.conform.session.NoContact;
import io.jrxe.tools.conform.session.Timing;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The user's command that gives the device a new QP, if there is one. */
public final class Reset {
    private static final Duration LIMIT = Duration.ofMinutes(1);
    private static final int SHOWN_BYTES = 1000;

    private final @Nullable String command;
    private final Timing timing;

    public Reset(@Nullable String command, Timing timing) {
        this.command = command;
        this.timing = timing;
    }

    boolean exists() {
        return command != null;
    }

    /** Runs the command in a shell, and waits for it, but not for what it starts in the background. */
    void run(String scenario) throws IOException, InterruptedException {
        if (command == null) {
            return;
        }
        // A pipe would stay open in the background jobs, or break them when it is closed.
        Path output = Files.createTempFile("jrxe-reset", ".log");
        try {
            var builder = new ProcessBuilder("sh", "-c", command)
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile());
            builder.environment().put("CONFORM_SCENARIO", scenario);
            Process process = builder.start();
            try {
                process.getOutputStream().close();
                if (!process.waitFor(timing.scaled(LIMIT))) {
                    throw failure(
                            "has not ended in %s. Have it start the device in the background, with &."
                                    .formatted(
                                            Timing.format(timing.scaled(LIMIT).toNanos())),
                            output);
                }
            } finally {
                process.destroyForcibly();
            }
            if (process.exitValue() != 0) {
                throw failure("exited with %d.".formatted(process.exitValue()), output);
            }
        } finally {
            Files.delete(output);
        }
    }

    private static NoContact failure(String what, Path output) throws IOException {
        try (InputStream in = Files.newInputStream(output)) {
            String text = new String(in.readNBytes(SHOWN_BYTES), Charset.defaultCharset()).strip();
            return new NoContact("The command of --reset " + what
                    + (text.isEmpty() ? "" : " It printed: " + text.replace('\n', ' ')));
        }
    }
}
