package io.jrxe.interop.run;

import io.jrxe.interop.lab.Await;
import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.NetworkNamespace;
import java.util.List;

/** One of two hosts that a veth pair joins. An ordinary user runs programs there, on that host's own daemon. */
final class ApplicationHost implements AutoCloseable {
    /** Debian's {@code dat.conf} has an entry for an interface of this name. */
    static final String INTERFACE = "eth2";

    final String address;
    private final NetworkNamespace namespace;

    /** What {@code jrxe run --env} has printed. It saves a JVM for each look at the daemon. */
    private String exports = "";

    ApplicationHost(String name, String address) {
        this.address = address;
        this.namespace = new NetworkNamespace(name);
    }

    void linkTo(ApplicationHost other) {
        namespace.run("ip link add %s type veth peer name %1$s netns %d".formatted(INTERFACE, other.namespace.pid()));
        for (ApplicationHost end : List.of(this, other)) {
            // Duplicate address detection would change the addresses a second later.
            end.namespace.run(
                    "echo 0 >/proc/sys/net/ipv6/conf/%s/accept_dad; ip address add %s/24 dev %1$s; ip link set %1$s up"
                            .formatted(INTERFACE, end.address));
        }
        for (ApplicationHost end : List.of(this, other)) {
            Await.until(
                    "the link to come up",
                    () -> end.namespace.run("ip address show " + INTERFACE).matches("(?s).*state UP.*fe80::.*"));
        }
    }

    /** Drops the RoCE packets that arrive. */
    void blockRoce() {
        namespace.run(
                "nft 'table ip roce { chain input { type filter hook input priority 0; udp dport 4791 drop; }; }'");
    }

    void unblockRoce() {
        namespace.run("nft delete table ip roce");
    }

    /** Returns a command that runs a line of words here, as the ordinary user. */
    List<String> command(String words) {
        return namespace.enter(ReleaseLayout.asUser(List.of(words.split(" +", -1))));
    }

    /** Returns the command {@code jrxe run -i INTERFACE -- PROGRAM}. */
    List<String> jrxeRun(String program) {
        return command(onInterface(program));
    }

    static String onInterface(String program) {
        return "%s run -i %s -- %s".formatted(ReleaseLayout.LAUNCHER, INTERFACE, program);
    }

    /** The first call starts the daemon. */
    DaemonStatus status() {
        return new DaemonStatus(HostNamespace.run(inShell("exec \"$JRXE_LIBRARIES/jrxe-control\" status")));
    }

    boolean hasCmListener(int port) {
        return HostNamespace.run(inShell("exec rdma resource show cm_id"))
                .lines()
                .anyMatch(line -> line.contains("state LISTEN") && line.contains(":" + port + " "));
    }

    private List<String> inShell(String line) {
        if (exports.isEmpty()) {
            exports = HostNamespace.run(command(ReleaseLayout.LAUNCHER + " run -i " + INTERFACE + " --env"));
        }
        return namespace.enter(ReleaseLayout.asUser(List.of("sh", "-ec", exports + line)));
    }

    @Override
    public void close() {
        try (namespace) {
            HostNamespace.run(command(ReleaseLayout.LAUNCHER + " daemon stop"));
        }
    }
}
