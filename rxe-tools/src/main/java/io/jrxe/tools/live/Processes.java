package io.jrxe.tools.live;

import io.jrxe.control.ControlSocket;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** How the commands speak of other processes. */
final class Processes {
    private Processes() {}

    /** The name that {@code ps} shows, or an empty text. */
    static String commandOf(long pid) {
        try {
            byte[] name = Files.readAllBytes(Path.of("/proc", Long.toString(pid), "comm"));
            return new String(name, StandardCharsets.UTF_8).strip();
        } catch (IOException _) {
            return "";
        }
    }

    static String describe(long pid) {
        String command = commandOf(pid).replaceAll("\\p{Cntrl}", "?");
        return "process " + pid + (command.isEmpty() ? "" : " (" + command + ")");
    }

    /** Whether it has closed its last device, or ended, since it was listed. */
    static boolean hasEnded(ControlSocket socket) {
        return !Files.exists(socket.path()) || ProcessHandle.of(socket.pid()).isEmpty();
    }

    static String unanswered(ControlSocket socket, IOException failure) {
        return "Cannot ask " + describe(socket.pid()) + ". " + failure.getMessage();
    }
}
