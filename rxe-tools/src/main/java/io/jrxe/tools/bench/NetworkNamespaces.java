package io.jrxe.tools.bench;

import io.jrxe.tools.cli.ToolException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Network namespaces of the benchmark's own, each of which gets its own daemon. They need no privilege, and last for as
 * long as the process that holds each.
 */
final class NetworkNamespaces implements Placement, AutoCloseable {
    /** The name of each end of the veth pair. */
    static final String INTERFACE = "eth0";

    static final String NEEDS = "unshare, nsenter and ip, with user namespaces allowed";

    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final List<String> UNSHARE = List.of("unshare", "--map-root-user", "--net");

    private final BenchHost host;

    /** The server's is the first, and the client's the last. */
    private final List<ChildProcess> holders = new ArrayList<>();

    NetworkNamespaces(BenchHost host) {
        this.host = host;
    }

    static boolean arePossible(BenchHost host) {
        try (var trial = new NetworkNamespaces(host)) {
            trial.makeOne().shell(PeerRole.SERVER, "true");
            return true;
        } catch (IOException | ToolException _) {
            return false;
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** Makes one namespace for both sides. */
    NetworkNamespaces makeOne() throws IOException, InterruptedException {
        hold(UNSHARE);
        return this;
    }

    /** Makes one for each side, joined by a veth pair with Ethernet's MTU, unless that is done. */
    NetworkNamespaces makeTwo() throws IOException, InterruptedException {
        if (holders.isEmpty()) {
            hold(UNSHARE);
            hold(entering(PeerRole.SERVER, List.of("unshare", "--net")));
            shell(
                    PeerRole.SERVER,
                    "ip link add %s type veth peer name %s netns %d"
                            .formatted(
                                    INTERFACE,
                                    INTERFACE,
                                    holders.getLast().process().pid()));
            for (PeerRole role : PeerRole.values()) {
                shell(
                        role,
                        "ip address add %s/24 dev %s; ip link set %s up"
                                .formatted(address(role), INTERFACE, INTERFACE));
            }
        }
        return this;
    }

    private void hold(List<String> unshare) throws IOException, InterruptedException {
        List<String> line = new ArrayList<>(unshare);
        line.addAll(shellLine("ip link set lo up; echo ready; exec cat"));
        ChildProcess holder = host.start("unshare", new ProcessBuilder(line));
        holders.add(holder);
        holder.nextLine("ready"::equals, TIMEOUT);
    }

    private void shell(PeerRole role, String script) throws IOException, InterruptedException {
        host.start("ip", command(role, shellLine(script)).redirectErrorStream(true))
                .output(TIMEOUT);
    }

    /** Debian keeps {@code ip} off an ordinary user's path. */
    private static List<String> shellLine(String script) {
        return List.of("sh", "-ec", "PATH=$PATH:/usr/sbin:/sbin; " + script);
    }

    private List<String> entering(PeerRole role, List<String> words) {
        long holder = (role == PeerRole.SERVER ? holders.getFirst() : holders.getLast())
                .process()
                .pid();
        List<String> line =
                new ArrayList<>(List.of("nsenter", "--target=" + holder, "--user", "--net", "--preserve-credentials"));
        line.addAll(words);
        return line;
    }

    private static String address(PeerRole role) {
        return role == PeerRole.SERVER ? "192.0.2.1" : "192.0.2.2";
    }

    @Override
    public ProcessBuilder command(PeerRole role, List<String> words) {
        return new ProcessBuilder(entering(role, words));
    }

    @Override
    public String serverAddress() {
        return holders.size() == 1 ? Placement.super.serverAddress() : address(PeerRole.SERVER);
    }

    /** Stops the daemons too, which would otherwise stay for some minutes. */
    @Override
    public void close() {
        for (ChildProcess holder : holders.reversed()) {
            if (holder.process().isAlive() && !BenchHost.LAUNCHER.isEmpty()) {
                stopDaemon(holder.equals(holders.getFirst()) ? PeerRole.SERVER : PeerRole.CLIENT);
            }
            holder.close();
        }
        holders.clear();
    }

    private void stopDaemon(PeerRole role) {
        ProcessBuilder stop = command(role, List.of(BenchHost.LAUNCHER, "daemon", "stop"));
        try (var child = new ChildProcess("jrxe daemon stop", stop.start())) {
            child.output(TIMEOUT);
        } catch (IOException | ToolException _) {
            // It ends by itself when it has been idle.
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
