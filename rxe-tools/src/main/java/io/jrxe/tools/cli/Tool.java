package io.jrxe.tools.cli;

import java.io.PrintWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/**
 * A subcommand. A subclass has picocli's annotations and a public constructor without parameters, and is listed in
 * {@code Subcommand}. It is given its name, its summary and {@code --help} from there.
 *
 * <p>To fail, throw {@link ToolException}, or let an exception of the verbs API or of I/O pass: the user sees its
 * message.
 */
public abstract class Tool {
    private final Deque<AutoCloseable> owned = new ArrayDeque<>();
    private @Nullable CommandSpec spec;
    private @Nullable Streams streams;

    /** Does the work, once the options are filled in, and returns the exit status. */
    protected abstract int run() throws Exception;

    /** Returns the stock program's flags that this tool does not support. Each is refused by name. */
    public List<String> unsupportedFlags(String name) {
        return List.of();
    }

    /** Returns the exit status after an exception, for programs whose original does not use 1. */
    public int failureStatus() {
        return 1;
    }

    /** Returns the exit status after a wrong flag or value. */
    public int usageStatus() {
        return 2;
    }

    /** Adjusts the command before its arguments are parsed, for a class that serves several names. */
    public void configure(CommandSpec command) {}

    /** Runs the tool, then closes what it {@linkplain #own owns}. That also happens on Ctrl-C. */
    public final int execute(CommandSpec command, Streams standard) throws Exception {
        spec = command;
        streams = standard;
        var onSignal = new Thread(this::closeOwnedQuietly, "jrxe-shutdown");
        Runtime.getRuntime().addShutdownHook(onSignal);
        try (AutoCloseable _ = this::closeOwned) {
            return run();
        } finally {
            standard.out().flush();
            try {
                Runtime.getRuntime().removeShutdownHook(onSignal);
            } catch (IllegalStateException _) {
                // The JVM is shutting down, and the hook has closed the device. Do not report the errors that this
                // caused.
                awaitExit();
            }
        }
    }

    /**
     * Registers a resource to be closed when the run ends or the process is signalled. Closing a device disconnects its
     * peers.
     */
    protected final <T extends AutoCloseable> T own(T resource) {
        synchronized (owned) {
            owned.push(resource);
        }
        return resource;
    }

    protected final CommandSpec spec() {
        return Objects.requireNonNull(spec);
    }

    /** Returns the name by which the user called this tool. */
    protected final String name() {
        return spec().name();
    }

    protected final Streams streams() {
        return Objects.requireNonNull(streams);
    }

    /** Returns standard output. It is flushed by {@code println} and {@code printf}. */
    protected final PrintWriter out() {
        return streams().out();
    }

    protected final PrintWriter err() {
        return streams().err();
    }

    /** Makes the exception for a value or a combination of flags that cannot work. */
    protected final ParameterException usageError(String causeAndRemedy) {
        return new ParameterException(spec().commandLine(), causeAndRemedy);
    }

    private void closeOwned() throws Exception {
        synchronized (owned) {
            if (!owned.isEmpty()) {
                try (AutoCloseable _ = this::closeOwned) {
                    owned.pop().close();
                }
            }
        }
    }

    private void closeOwnedQuietly() {
        try {
            closeOwned();
        } catch (Exception _) {
            // The tool's thread may still be using some of it. The rest is closed, and the process is ending.
        }
    }

    private static void awaitExit() {
        while (!Thread.currentThread().isInterrupted()) {
            LockSupport.park();
        }
    }
}
