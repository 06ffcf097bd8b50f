package io.jrxe.interop.lab;

import java.util.List;
import java.util.Map;

/** A network namespace with a host name of its own. Nothing can leave it but through a link that a test adds. */
public final class NetworkNamespace implements AutoCloseable {
    /** The namespace lasts as long as this process, which ends with its input and so with the JVM. */
    private final HostProcess holder;

    public NetworkNamespace(String hostName) {
        String script = "hostname " + hostName + " && ip link set lo up && echo ready && exec cat";
        holder = new HostProcess(hostName, Map.of(), List.of("unshare", "--net", "--uts", "sh", "-c", script));
        holder.awaitOutput("ready");
    }

    public long pid() {
        return holder.pid();
    }

    /** Returns a command that runs another here. */
    public List<String> enter(List<String> command) {
        return HostNamespace.prefixed("nsenter --net --uts --target=" + pid(), command);
    }

    /** Runs a shell line that must succeed, as root, and returns its output. */
    public String run(String line) {
        return HostNamespace.run(enter(List.of("sh", "-ec", line)));
    }

    @Override
    public void close() {
        holder.close();
    }
}
