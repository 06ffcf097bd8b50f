package io.jrxe.tools;

import static org.assertj.core.api.Assertions.fail;

import io.jrxe.tools.cli.Streams;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/** One run of the jrxe command, in this process or in a child JVM. Closing it stops what still runs. */
public final class Invocation implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(90);

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();
    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private Thread thread;
    private Process process;

    private Invocation() {}

    /** Runs a command in this process, to its end. */
    public static Invocation run(String... args) {
        return runWithInput(new byte[0], args);
    }

    public static Invocation runWithInput(byte[] input, String... args) {
        try (var run = start(new ByteArrayInputStream(input), args)) {
            run.status();
            return run;
        }
    }

    /** Starts a command on a thread of this process. */
    public static Invocation start(String... args) {
        return start(InputStream.nullInputStream(), args);
    }

    private static Invocation start(InputStream in, String... args) {
        var run = new Invocation();
        var jrxe = new Jrxe(new Streams(in, new PrintWriter(run.out, true), new PrintWriter(run.err, true)));
        run.thread = Thread.ofPlatform()
                .daemon()
                .uncaughtExceptionHandler((_, thrown) -> run.status.completeExceptionally(thrown))
                .start(() -> run.status.complete(jrxe.run(List.of(args))));
        return run;
    }

    /** Starts a command in a JVM of its own, for tests of variables and signals. */
    public static Invocation fork(Map<String, String> environment, String... args) throws IOException {
        return forkUnder(List.of(), environment, args);
    }

    /** Forks through a program that ends by executing its arguments, as {@code nsenter} does. */
    public static Invocation forkUnder(List<String> prefix, Map<String, String> environment, String... args)
            throws IOException {
        var command = new ArrayList<>(prefix);
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                "--class-path=" + System.getProperty("java.class.path"),
                Jrxe.class.getName()));
        command.addAll(List.of(args));
        var builder = new ProcessBuilder(command);
        builder.environment().putAll(environment);
        var run = new Invocation();
        run.process = builder.start();
        var outCopied = copy(run.process.getInputStream(), run.out);
        var errCopied = copy(run.process.getErrorStream(), run.err);
        var _ = CompletableFuture.allOf(outCopied, errCopied, run.process.onExit())
                .whenComplete((_, _) -> run.status.complete(run.process.exitValue()));
        return run;
    }

    /** Waits for the end and returns the exit status. */
    public int status() {
        try {
            return status.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException | ExecutionException | TimeoutException e) {
            return fail("The command did not end well. " + this, e);
        }
    }

    /** Returns standard output so far. */
    public String out() {
        return out.toString();
    }

    /** Returns standard error so far. */
    public String err() {
        return err.toString();
    }

    /** Waits until either stream has shown some text. */
    public Invocation awaitOutput(String text) {
        long start = System.nanoTime();
        while (true) {
            boolean tooLate = status.isDone() || System.nanoTime() - start > TIMEOUT.toNanos();
            if (out().contains(text) || err().contains(text)) {
                return this;
            }
            if (tooLate) {
                return fail("The command never printed '%s'. %s", text, this);
            }
            LockSupport.parkNanos(2_000_000);
        }
    }

    /** Returns the process of a {@linkplain #fork forked} command. */
    public ProcessHandle process() {
        return process.toHandle();
    }

    @Override
    public void close() {
        if (process != null) {
            process().destroyForcibly();
        } else {
            thread.interrupt();
        }
        status();
    }

    @Override
    public String toString() {
        return "Output:%n%s%nErrors:%n%s".formatted(out, err);
    }

    private static CompletableFuture<Void> copy(InputStream from, Writer to) {
        return CompletableFuture.runAsync(
                () -> {
                    try (var reader = new InputStreamReader(from, StandardCharsets.UTF_8)) {
                        reader.transferTo(to);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                Thread.ofPlatform().daemon()::start);
    }
}
