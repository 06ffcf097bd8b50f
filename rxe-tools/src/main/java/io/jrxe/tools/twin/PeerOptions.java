package io.jrxe.tools.twin;

import io.jrxe.tools.cli.ToolException;
import io.jrxe.verbs.Device;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The flags that perftest and the pingpong programs share, which select the peer and the device. */
public final class PeerOptions {
    public static final String USAGE =
            "Start it without HOST on one side, then with HOST and the same options on the other. Either side may be the stock program.";

    @Parameters(arity = "0..1", paramLabel = "HOST", description = "The server. Without it, this is the server.")
    private @Nullable String host;

    @Option(
            names = {"-p", "--port"},
            paramLabel = "PORT",
            description = "Listen on or connect to this port (18515).")
    private int port = 18515;

    @Option(
            names = {"-d", "--ib-dev"},
            paramLabel = "NAME",
            description = "The device's name, which must match.")
    private @Nullable String deviceName;

    @Option(
            names = {"-i", "--ib-port"},
            paramLabel = "N",
            description = "The device's port, which is 1.")
    private int devicePort = 1;

    @Option(
            names = {"-e", "--events"},
            description = "Sleep until a completion comes, rather than poll.")
    private boolean events;

    public void validate(Flags flags) {
        flags.inRange("-p", port, 1, 0xFFFF);
        flags.require(devicePort == 1, "The device has one port, so -i must be 1.");
    }

    public boolean isClient() {
        return host != null;
    }

    public boolean events() {
        return events;
    }

    /** Returns the server's address, or on the server the wildcard. */
    public InetSocketAddress serverAddress() throws UnknownHostException {
        return host == null ? new InetSocketAddress(port) : new InetSocketAddress(InetAddress.getByName(host), port);
    }

    /** Connects over TCP, or waits for a client. {@code listening} runs once a client could connect. */
    public TcpChannel openTcpChannel(Runnable listening) throws IOException, InterruptedException {
        return isClient()
                ? TcpChannel.connect(serverAddress(), SideChannel.CONNECT_RETRY_TIMEOUT)
                : TcpChannel.accept(serverAddress(), listening);
    }

    public void checkName(Device device) {
        if (deviceName != null && !deviceName.equals(device.name())) {
            throw new ToolException("There is no device %s: this one is %s. Leave out -d, or set JRXE_NAME=%1$s."
                    .formatted(deviceName, device.name()));
        }
    }
}
