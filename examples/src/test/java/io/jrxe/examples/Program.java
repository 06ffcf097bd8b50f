package io.jrxe.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A Java program in a process of its own, started with no JVM flag that a user would not give. */
final class Program implements AutoCloseable {
    private static final long DEADLINE_SECONDS = 120;

    private final Process process;
    private final BufferedReader output;

    Program(String mainClassOrSource, String... args) throws IOException {
        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                mainClassOrSource));
        command.addAll(List.of(args));
        process = new ProcessBuilder(command).redirectErrorStream(true).start();
        output = process.inputReader(UTF_8);
        CompletableFuture.delayedExecutor(DEADLINE_SECONDS, TimeUnit.SECONDS).execute(process::destroyForcibly);
    }

    static Program start(Class<?> main, String... args) throws IOException {
        return new Program(main.getName(), args);
    }

    /** Runs a program to its end, and returns its lines. */
    static List<String> run(Class<?> main, String... args) throws Exception {
        try (var program = start(main, args)) {
            return program.finish();
        }
    }

    /** The port that a server announces in its first line. */
    String port() throws IOException {
        String line = nextLine();
        assertThat(line).startsWith("Listening on port ");
        return line.substring(line.lastIndexOf(' ') + 1);
    }

    String nextLine() throws IOException {
        return output.readLine();
    }

    void type(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    /** The rest of the output, standard error included, of a program that must exit by itself with status 0. */
    List<String> finish() throws InterruptedException {
        List<String> lines = output.lines().toList();
        assertThat(process.waitFor()).as("the exit status after %s", lines).isZero();
        return lines;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
