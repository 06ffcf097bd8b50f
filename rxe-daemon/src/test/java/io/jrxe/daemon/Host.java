package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.abi.launch.DaemonInstallation;
import io.jrxe.abi.launch.Libraries;
import io.jrxe.abi.launch.RxeProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A network namespace that nothing can leave, with an installation and so a daemon of its own. Programs run there as
 * under {@code jrxe run}, with no capabilities. A command may start with variables, as in a shell.
 */
final class Host implements AutoCloseable {
    /** Both ends of the link to a {@link #neighbour} have this name. */
    static final String INTERFACE = "wire0";

    static final String ADDRESS = "198.51.100.1";
    static final String NEIGHBOURS_ADDRESS = "198.51.100.2";

    private final Path directory = Workspace.newDirectory("host");
    private final List<String> enter;
    private final Path installation;

    /** The namespace lasts as long as this process, which ends with its input and so with the JVM. */
    private final Program holder;

    private Host(List<String> unshare, List<String> enterOptions) throws Exception {
        Prerequisites.require(
                Host.class.getResource("/" + Libraries.resourceDirectory() + "/" + Libraries.SHIM) != null,
                "The shim was not built.");
        Prerequisites.require(RxeProvider.isInstalled(Path.of("/"), Map.of()), "ibverbs-providers is not installed.");
        Prerequisites.requireTool("unshare");
        String script = "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && echo up && exec cat";
        holder = new Program(
                directory,
                Map.of(),
                join(join(List.of("sh", "-c", "exec \"$@\" 2>&1", "sh"), unshare), "sh", "-c", script));
        String answer = holder.hear();
        Prerequisites.require(answer.equals("up"), "No network namespace can be made here: " + answer);
        enter = join(List.of("nsenter", "--target=" + holder.pid(), "--net"), enterOptions);
        installation = DaemonInstallation.install(Map.of("XDG_CACHE_HOME", directory.toString()));
    }

    static Host create() throws Exception {
        return new Host(List.of("unshare", "--map-root-user", "--net"), List.of("--user", "--preserve-credentials"));
    }

    /** Makes a host on which {@link #startPrivileged} can become another user. Only root can. */
    static Host withSeveralUsers() throws Exception {
        Prerequisites.require(System.getProperty("user.name").equals("root"), "Only root can act as two users.");
        return new Host(List.of("unshare", "--net"), List.of());
    }

    /** Makes a second host at the far end of a veth pair. This end has the MAC address 02:00:00:00:00:01. */
    Host neighbour() throws Exception {
        var other = new Host(join(enter, "unshare", "--net"), List.of("--user", "--preserve-credentials"));
        configure("ip link add %1$s address 02:00:00:00:00:01 type veth peer name %1$s netns %2$d"
                .formatted(INTERFACE, other.holder.pid()));
        // Duplicate address detection would change the addresses a second later.
        String bringUp =
                "echo 0 >/proc/sys/net/ipv6/conf/%1$s/accept_dad; ip address add %2$s/24 dev %1$s; ip link set %1$s up";
        configure(bringUp.formatted(INTERFACE, ADDRESS));
        other.configure(bringUp.formatted(INTERFACE, NEIGHBOURS_ADDRESS));
        for (Host end : List.of(this, other)) {
            Await.until(() -> assertThat(end.configure("ip address show " + INTERFACE))
                    .contains("state UP", "fe80::")
                    .doesNotContain("tentative"));
        }
        return other;
    }

    private static List<String> join(List<String> first, List<String> second) {
        List<String> joined = new ArrayList<>(first);
        joined.addAll(second);
        return joined;
    }

    private static List<String> join(List<String> first, String... second) {
        return join(first, List.of(second));
    }

    /** The directory in which programs start. */
    Path directory() {
        return directory;
    }

    /** A file of {@code /proc/self}, as a process here sees it. */
    Path proc(String name) {
        return Path.of("/proc/" + holder.pid(), name);
    }

    /** Runs a shell line as the administrator. */
    String configure(String line) throws Exception {
        return startPrivileged("sh", "-ec", "PATH=$PATH:/usr/sbin:/sbin; " + line)
                .finish()
                .succeeds();
    }

    Program startPrivileged(String... command) throws IOException {
        Map<String, String> variables = new HashMap<>(DaemonInstallation.variablesFor(Map.of(), installation));
        variables.put("JRXE_JAVA_OPTS", "-Dio.jrxe.daemon.skipWarmUp=true");
        return new Program(directory, variables, join(enter, command));
    }

    /** The wrapper is privileged, and ends by running its remaining arguments. */
    Program startBehind(List<String> wrapper, String... command) throws IOException {
        List<String> whole = join(wrapper, "setpriv", "--bounding-set=-all", "--inh-caps=-all", "env");
        Collections.addAll(whole, command);
        return startPrivileged(whole.toArray(String[]::new));
    }

    Program start(String... command) throws IOException {
        return startBehind(List.of(), command);
    }

    Program.Outcome run(String... command) throws Exception {
        return start(command).finish();
    }

    /** Starts {@code actor.c}, which lists its commands. */
    Program actor(String... variables) throws Exception {
        return start(join(List.of(variables), Toolchain.build("actor")).toArray(String[]::new));
    }

    /** Runs a line of bash, which must succeed quietly. */
    String shell(String line) throws Exception {
        return run("bash", "-ec", "PATH=$PATH:/usr/sbin:/sbin; " + line).succeedsQuietly();
    }

    /** The path of {@code jrxe-control}. */
    String control() {
        return installation.resolve(Libraries.CONTROL).toString();
    }

    String status() throws Exception {
        return run(control(), "status").succeedsQuietly();
    }

    /** One of the daemon's counters, which sum up its whole life. */
    long counter(String name) throws Exception {
        Matcher counter =
                Pattern.compile("(?m)^counters:.* " + name + " (\\d+)").matcher(status());
        return counter.find() ? Long.parseLong(counter.group(1)) : 0;
    }

    void stopDaemon() throws Exception {
        run(control(), "stop").succeedsQuietly();
    }

    /** Returns the daemon's log, and empties it. */
    String takeLog() throws IOException {
        Path log = installation.resolve("daemon.log");
        String text = Files.exists(log) ? Files.readString(log) : "";
        Files.writeString(log, "");
        return text;
    }

    private List<ProcessHandle> processes() {
        return ProcessHandle.allProcesses().filter(this::isHere).toList();
    }

    private boolean isHere(ProcessHandle process) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/" + process.pid(), "ns/net"))
                    .equals(Files.readSymbolicLink(proc("ns/net")));
        } catch (IOException _) {
            return false; // It has ended, or is another user's.
        }
    }

    List<DaemonProcess> daemons() {
        return processes().stream()
                .filter(DaemonProcess::isDaemon)
                .map(DaemonProcess::new)
                .toList();
    }

    DaemonProcess daemon() {
        List<DaemonProcess> daemons = daemons();
        assertThat(daemons).as("the daemons").hasSize(1);
        return daemons.getFirst();
    }

    /** Ends all that runs here, and fails if the daemon has logged anything, as it does a bug. */
    @Override
    public void close() throws IOException {
        processes().forEach(ProcessHandle::destroyForcibly);
        assertThat(takeLog()).as("the daemon's log").isEmpty();
    }
}
