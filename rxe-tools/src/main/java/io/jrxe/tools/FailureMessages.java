package io.jrxe.tools;

import io.jrxe.tools.cli.ToolException;
import io.jrxe.verbs.VerbsException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.UnknownHostException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;

/** Turns the exception that ended a subcommand into a message for the user. */
final class FailureMessages {
    private FailureMessages() {}

    static String describe(Throwable thrown) {
        return switch (thrown) {
            case ToolException _, VerbsException _, IllegalArgumentException _, IllegalStateException _ ->
                message(thrown);
            case UncheckedIOException wrapper
            when wrapper.getCause() != null && hasNoOwnMessage(wrapper) -> describe(wrapper.getCause());
            case UnknownHostException _ ->
                "Cannot resolve %s. Check the name, or give an IP address.".formatted(message(thrown));
            case NoSuchFileException missing -> "%s does not exist. Check the path.".formatted(missing.getFile());
            case AccessDeniedException denied ->
                "No permission to use %s. Check its owner and mode.".formatted(denied.getFile());
            case IOException _, UncheckedIOException _ -> message(thrown);
            case InterruptedException _ -> "Interrupted.";
            case OutOfMemoryError _ ->
                "Out of memory (%s). Ask for less, or raise the limit, as in JRXE_JAVA_OPTS=-Xmx8g."
                        .formatted(message(thrown));
            default ->
                "This is a bug in jrxe: %s. Run again with JRXE_JAVA_OPTS=-Djrxe.stackTrace=true, and report the output."
                        .formatted(thrown);
        };
    }

    private static boolean hasNoOwnMessage(Throwable wrapper) {
        return String.valueOf(wrapper.getCause()).equals(wrapper.getMessage());
    }

    private static String message(Throwable thrown) {
        return Objects.requireNonNullElse(thrown.getMessage(), thrown.toString());
    }
}
