package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A process that a test has started. Its output goes to files, so it never waits for the test. */
final class Program implements AutoCloseable {
    record Outcome(int status, String out, String err) {
        String succeeds() {
            assertThat(status).as("the exit status, after: %s%s", out, err).isZero();
            return out;
        }

        String succeedsQuietly() {
            succeeds();
            assertThat(err).as("standard error").isEmpty();
            return out;
        }
    }

    private final List<String> command;
    private final Path out = Workspace.newFile("out");
    private final Path err = Workspace.newFile("err");
    private final Process process;
    private int linesHeard;

    /** Of the developer's variables, it gets none that is jrxe's or that makes a JVM print a notice. */
    Program(Path directory, Map<String, String> variables, List<String> command) throws IOException {
        this.command = command;
        var builder = new ProcessBuilder(command).directory(directory.toFile());
        builder.environment().keySet().removeIf(name -> name.matches("JRXE_.*|LD_PRELOAD|.*JAVA.*_OPTIONS"));
        builder.environment().putAll(variables);
        process =
                builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    }

    long pid() {
        return process.pid();
    }

    void tell(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
        process.getOutputStream().flush();
    }

    String hear() throws Exception {
        Await.until(() -> assertThat(!process.isAlive() || wholeLines().size() > linesHeard)
                .as("%s answers; it said: %s", command, Files.readString(err))
                .isTrue());
        assertThat(wholeLines())
                .as("the answers of %s, which said: %s", command, Files.readString(err))
                .hasSizeGreaterThan(linesHeard);
        return wholeLines().get(linesHeard++);
    }

    private List<String> wholeLines() throws IOException {
        String text = Files.readString(out);
        return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
    }

    String ask(String line) throws Exception {
        tell(line);
        return hear();
    }

    /** Closes its input, and waits for its end. */
    Outcome finish() throws Exception {
        process.getOutputStream().close();
        boolean hasEnded = process.waitFor(Await.PATIENCE);
        close();
        assertThat(hasEnded)
                .as("%s ends; it said: %s", command, Files.readString(err))
                .isTrue();
        var outcome = new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
        Files.delete(out);
        Files.delete(err);
        return outcome;
    }

    @Override
    public void close() {
        if (process.isAlive()) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
    }
}
