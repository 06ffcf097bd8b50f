package io.jrxe.interop.lab;

import java.nio.file.Path;
import java.time.Duration;

/** The Linux guest that {@code kernel-peer} has booted. */
public final class Guest {
    /** The JUnit tag of tests that run against Linux 6.1 as well as 6.12. */
    public static final String EVERY_KERNEL = "every-kernel";

    public static final String KERNEL = variable("PEER_KERNEL");
    public static final String IP = variable("PEER_IP");
    public static final String IP6 = variable("PEER_IP6");
    public static final int GID = Integer.parseInt(variable("PEER_GID"));
    public static final int GID6 = Integer.parseInt(variable("PEER_GID6"));

    /** A directory that the guest can read, under the same name. */
    public static final Path SHARE = Path.of(variable("PEER_SHARE"));

    private Guest() {}

    /**
     * Runs a command at idle priority, so that rxe's work queue preempts it. mckey destroys its QP as soon as it has
     * posted. On the guest's one CPU, that could otherwise happen before rxe has sent anything.
     */
    public static String yieldingToRxe(String command) {
        return "chrt --idle 0 " + command;
    }

    static String variable(String name) {
        String value = System.getenv(name);
        if (value == null) {
            throw new IllegalStateException(name
                    + " is not set, so there is no kernel peer. Run these tests as root with 'mvn verify -Pkernel'.");
        }
        return value;
    }

    /** Runs a shell line that must succeed, and returns its output. */
    public static String run(String line) {
        return HostNamespace.run("on-peer", line);
    }

    /** Compiles {@code kernel/NAME.c}, and returns its path, quoted for the guest's shell. */
    public static String build(String name, String library) {
        String program = SHARE.resolve(name).toString();
        HostNamespace.run("gcc", "-O1", "-Wall", "-Wextra", "-Werror", "-o", program, "kernel/" + name + ".c", library);
        return "'" + program + "'";
    }

    /** Starts a command that serves all tests, and ends with the guest. */
    public static TestProgram startService(String command) {
        return new GuestProcess(command, Duration.ofHours(1));
    }

    public static void awaitTcpListener(TestProgram server, int port) {
        server.awaitThat(
                "it listened on TCP port " + port,
                () -> HostNamespace.hasTcpListener(
                        run("echo \"$(</proc/net/tcp)\"; echo \"$(</proc/net/tcp6)\""), port));
    }

    public static void awaitCmListener(TestProgram server, int port) {
        server.awaitThat(
                "it listened on CM port " + port,
                () -> run("rdma resource show cm_id")
                        .lines()
                        .anyMatch(line -> line.contains("state LISTEN") && line.contains(":" + port + " ")));
    }
}
