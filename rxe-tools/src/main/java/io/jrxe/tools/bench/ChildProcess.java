package io.jrxe.tools.bench;

import io.jrxe.tools.cli.ToolException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;

/** A process that the benchmark started. Every wait for it has a timeout. */
record ChildProcess(String name, Process process) implements AutoCloseable {
    void writeLine(String line) throws IOException {
        process.outputWriter().write(line + "\n");
        process.outputWriter().flush();
    }

    /** Returns the next line of output that matches. */
    String nextLine(Predicate<String> wanted, Duration timeout) throws InterruptedException {
        return within(
                        timeout,
                        () -> process.inputReader().lines().filter(wanted).findFirst())
                .orElseThrow(() -> new ToolException(name + " ended without an answer."));
    }

    /** Waits for the process to exit with status 0, and returns all its output. */
    String output(Duration timeout) throws InterruptedException {
        String output = within(timeout, () -> {
            String all = process.inputReader().readAllAsString();
            process.waitFor();
            return all;
        });
        if (process.exitValue() != 0) {
            throw new ToolException("%s ended with status %d: %s".formatted(name, process.exitValue(), output.strip()));
        }
        return output;
    }

    private <T> T within(Duration timeout, Callable<T> read) throws InterruptedException {
        var task = new FutureTask<>(read);
        Thread.ofPlatform().daemon().start(task);
        try {
            return task.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw new ToolException("Cannot read from %s: %s".formatted(name, e.getCause()), e);
        } catch (TimeoutException e) {
            throw new ToolException("%s did not finish within %d s.".formatted(name, timeout.toSeconds()), e);
        }
    }

    /** Sends SIGTERM before SIGKILL, so that a JVM can write its profiler's recording. */
    @Override
    public void close() {
        process.destroy();
        process.onExit().completeOnTimeout(process, 5, TimeUnit.SECONDS).join().destroyForcibly();
    }
}
