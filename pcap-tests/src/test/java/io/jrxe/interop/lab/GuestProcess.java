package io.jrxe.interop.lab;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A command in the guest, seen through the {@code on-peer} process that relays its output and status. */
final class GuestProcess extends HostProcess {
    GuestProcess(String command, Duration lifetime) {
        super("guest: " + command, Map.of(), List.of("on-peer", withPidAndDeadline(command, lifetime)));
    }

    private static String withPidAndDeadline(String command, Duration lifetime) {
        return "echo $$; exec timeout --kill-after=2 %d stdbuf -oL %s".formatted(lifetime.toSeconds(), command);
    }

    @Override
    public long pid() {
        awaitThat("it told its process ID", () -> super.output().contains("\n"));
        return Long.parseLong(super.output().lines().findFirst().orElseThrow());
    }

    @Override
    public void signal(String name) {
        Guest.run("kill -%s %d || true".formatted(name, pid()));
    }

    @Override
    public String output() {
        return super.output().replaceFirst("^\\d+\n", "");
    }

    @Override
    public void close() {
        try {
            if (exitStatus().isEmpty()) {
                signal("TERM");
                awaitExit();
            }
        } finally {
            super.close();
        }
    }
}
