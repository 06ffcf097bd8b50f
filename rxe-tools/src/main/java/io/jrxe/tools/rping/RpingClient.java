package io.jrxe.tools.rping;

import static io.jrxe.verbs.Access.LOCAL_WRITE;
import static io.jrxe.verbs.Access.REMOTE_READ;
import static io.jrxe.verbs.Access.REMOTE_WRITE;

import io.jrxe.tools.cli.DeviceTool;
import io.jrxe.tools.cli.Streams;
import io.jrxe.tools.cli.ToolException;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.VerbsException;
import java.util.Arrays;

/** Advertises a buffer for the server to READ, then another for it to WRITE the same data back into. */
final class RpingClient {
    private final RpingCommand options;
    private final RpingSession session;
    private final Streams streams;
    private final byte[] sent;
    private final byte[] returned;
    private long pings;

    RpingClient(RpingCommand options, RpingSession session, Streams streams) {
        this.options = options;
        this.session = session;
        this.streams = streams;
        sent = new byte[options.size];
        returned = new byte[options.size];
    }

    void ping() {
        RemoteRegion source = session.register(sent, REMOTE_READ).remote();
        RemoteRegion sink =
                session.register(returned, LOCAL_WRITE, REMOTE_WRITE).remote();
        session.connect();
        try {
            for (; options.count == 0 || pings < options.count; pings++) {
                PingText.fill(sent, pings);
                advertise(source);
                advertise(sink);
                report();
            }
            session.disconnect();
        } catch (VerbsException e) {
            DeviceTool.requireDisconnect(e);
            onDisconnect();
        }
    }

    private void advertise(RemoteRegion buffer) {
        session.send(buffer);
        session.receive();
    }

    private void report() {
        int difference = options.validate ? Arrays.mismatch(sent, returned) : -1;
        if (difference >= 0) {
            throw new ToolException(
                    "data mismatch! Byte %d of ping %d left as 0x%02x and came back as 0x%02x. To see where it changed, record the packets with JRXE_CAPTURE=FILE."
                            .formatted(difference, pings, sent[difference], returned[difference]));
        }
        if (options.verbose) {
            streams.out().println("ping data: " + PingText.read(returned, returned.length));
            // The JVM ignores SIGPIPE, which is what ends the stock program in "rping -v | head".
            if (streams.out().checkError()) {
                throw new ToolException("Standard output is closed or full, so the pings stop here.");
            }
        }
    }

    private void onDisconnect() {
        streams.err().println("client DISCONNECT EVENT...");
        // The stock program exits 0 here, which lets a broken run pass for a good one.
        if (pings == 0) {
            throw new ToolException(
                    "The server disconnected before the first ping came back. Check that its -S is at least %d."
                            .formatted(sent.length));
        }
        if (options.count > 0) {
            throw new ToolException("The server disconnected after %d of %d pings. Its output may say why."
                    .formatted(pings, options.count));
        }
    }
}
