package io.jrxe.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A private network, which needs no root and which nothing can leave. A test is skipped where none can be made. */
public final class Namespace implements AutoCloseable {
    /** The namespace lasts as long as this process, which ends with its input and so with the JVM. */
    private final Process holder;

    private Namespace(List<String> unshare) throws IOException {
        var command = new ArrayList<>(unshare);
        command.addAll(List.of("sh", "-c", "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && echo up && exec cat"));
        holder = new ProcessBuilder(command).redirectErrorStream(true).start();
        String answer = holder.inputReader().readLine();
        assumeTrue("up".equals(answer), () -> "No network namespace can be made here: " + answer);
    }

    public static Namespace create() throws IOException {
        assumeTrue(System.getProperty("os.name").equals("Linux"));
        return new Namespace(List.of("unshare", "--map-root-user", "--net"));
    }

    /** Makes a second host at the far end of a veth pair: 198.51.100.2 and fd47::2, to this one's .1 and ::1. */
    public Namespace neighbour(int mtu, int neighboursMtu) throws IOException, InterruptedException {
        var other = new Namespace(enter("unshare", "--net"));
        sh("ip link add any-name mtu %d type veth peer name Z9 mtu %d netns %d"
                .formatted(mtu, neighboursMtu, other.holder.pid()));
        String configure =
                "ip address add 198.51.100.%1$d/24 dev %2$s; ip address add fd47::%1$d/64 dev %2$s nodad; ip link set %2$s up";
        sh(configure.formatted(1, "any-name"));
        other.sh(configure.formatted(2, "Z9"));
        String awaitCarrier = "until ip link show %s | grep -q 'state UP'; do sleep 0.02; done";
        sh(awaitCarrier.formatted("any-name"));
        other.sh(awaitCarrier.formatted("Z9"));
        return other;
    }

    /** Has the firewall drop what an nftables expression matches, at the hook "input" or "output". */
    public void drop(String hook, String match) throws IOException, InterruptedException {
        assumeTrue(run("nft add table inet test").exitValue() == 0, "nftables is not usable here");
        sh("nft 'add chain inet test %1$s { type filter hook %1$s priority 0; }; add rule inet test %1$s %2$s drop'"
                .formatted(hook, match));
    }

    /** Runs a shell line here, which must succeed. */
    public void sh(String line) throws IOException, InterruptedException {
        Process shell = run(line);
        assertThat(shell.exitValue())
                .as("%s: %s", line, shell.inputReader().readAllAsString())
                .isZero();
    }

    private Process run(String line) throws IOException, InterruptedException {
        Process shell = new ProcessBuilder(enter("timeout", "60", "sh", "-ec", "PATH=$PATH:/usr/sbin:/sbin; " + line))
                .redirectErrorStream(true)
                .start();
        shell.waitFor();
        return shell;
    }

    /** Starts the jrxe command here, with no capabilities. */
    public Invocation jrxe(Map<String, String> environment, String commandLine) throws IOException {
        return Invocation.forkUnder(
                enter("setpriv", "--bounding-set=-all", "--inh-caps=-all"), environment, commandLine.split(" ", -1));
    }

    public Invocation jrxe(String commandLine) throws IOException {
        return jrxe(Map.of(), commandLine);
    }

    /** Waits until a socket here has the RoCE port on an address. */
    public void awaitDeviceOn(String address) throws IOException, InterruptedException {
        sh("until ss -Hlun | grep -qF '%s:4791'; do sleep 0.02; done".formatted(address));
    }

    /** Returns the command that runs a program here. */
    public List<String> enter(String... program) {
        var command = new ArrayList<>(
                List.of("nsenter", "--target=" + holder.pid(), "--user", "--net", "--preserve-credentials"));
        command.addAll(List.of(program));
        return command;
    }

    @Override
    public void close() {
        holder.destroy();
    }
}
