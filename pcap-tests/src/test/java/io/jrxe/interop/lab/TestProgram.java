package io.jrxe.interop.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A program that a test has started, on the host or in the guest. Its standard output and error are merged. */
public abstract class TestProgram implements AutoCloseable {
    private final String title;

    TestProgram(String title) {
        this.title = title;
    }

    /** Returns what it has printed so far. */
    public abstract String output();

    /** Returns its exit status, once it has ended and all its output is in. */
    public abstract OptionalInt exitStatus();

    /** Ends it, if it still runs. */
    @Override
    public abstract void close();

    public final int awaitExit() {
        Await.until("the end of " + this, () -> exitStatus().isPresent());
        return exitStatus().orElseThrow();
    }

    /** Waits for exit status 0, and returns the output. */
    public final String succeeds() {
        assertThat(awaitExit()).as("the exit status of %s", this).isZero();
        return output();
    }

    public final void awaitOutput(String text) {
        awaitThat("it printed '" + text + "'", () -> output().contains(text));
    }

    /** Waits for something that this program should bring about, and fails at once if it ends first. */
    public final void awaitThat(String what, BooleanSupplier condition) {
        Await.until(this + ", until " + what, () -> {
            boolean ended = exitStatus().isPresent();
            if (condition.getAsBoolean()) {
                return true;
            }
            assertThat(ended).withFailMessage("%s ended before %s", this, what).isFalse();
            return false;
        });
    }

    /** Returns whether the program has finished setting up, as far as can be observed. */
    boolean isReady() {
        return true;
    }

    final String transcript() {
        OptionalInt status = exitStatus();
        String state = status.isPresent() ? "exit status " + status.getAsInt() : "still running";
        Stream<String> lines =
                output().lines().map(line -> line.length() > 400 ? line.substring(0, 400) + "..." : line);
        return "---- %s (%s)\n%s".formatted(this, state, lines.limit(200).collect(Collectors.joining("\n")));
    }

    @Override
    public final String toString() {
        return title;
    }
}
