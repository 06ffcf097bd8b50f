package io.jrxe.interop.lab;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/** A child process of the test's JVM. */
public class HostProcess extends TestProgram {
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();
    private final Process process;
    private final Thread reader;

    HostProcess(String title, Map<String, String> variables, List<String> command) {
        super(title);
        var builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(variables);
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot start " + title + ". .ci/run lists the packages needed.", e);
        }
        reader = Thread.ofPlatform().daemon().start(this::collectOutput);
    }

    private void collectOutput() {
        try (var stream = process.getInputStream()) {
            stream.transferTo(output);
        } catch (IOException _) {
            // Ending a process closes its pipe under the reader.
        }
    }

    public long pid() {
        return process.pid();
    }

    /** Sends a signal by name, such as {@code INT}. */
    public void signal(String name) {
        HostNamespace.run("bash", "-c", "kill -" + name + " " + pid());
    }

    /** Writes to its standard input. */
    public void input(String text) {
        try {
            process.getOutputStream().write(text.getBytes(StandardCharsets.UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw new UncheckedIOException(this + " takes no input", e);
        }
    }

    @Override
    public String output() {
        return output.toString(StandardCharsets.UTF_8);
    }

    @Override
    public OptionalInt exitStatus() {
        return process.isAlive() || reader.isAlive() ? OptionalInt.empty() : OptionalInt.of(process.exitValue());
    }

    @Override
    public void close() {
        if (process.isAlive()) {
            List<ProcessHandle> descendants = process.descendants().toList();
            process.destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
            Await.until("the death of " + this, () -> !process.isAlive());
        }
    }
}
