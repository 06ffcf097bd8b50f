package io.jrxe.tools.rping;

import io.jrxe.tools.cli.DeviceTool;
import io.jrxe.tools.cli.Streams;
import io.jrxe.tools.cli.ToolException;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import java.util.concurrent.Semaphore;

/** READs the buffer that a client advertises, and WRITEs the data back into the next. */
final class RpingServer implements AutoCloseable {
    private static final int MAX_CLIENTS = 256;
    private static final RemoteRegion GO_AHEAD = RemoteRegion.of(0, 0, 0);

    private final RpingCommand options;
    private final Streams streams;
    private final Semaphore clientPermits = new Semaphore(MAX_CLIENTS);
    private volatile boolean closed;

    RpingServer(RpingCommand options, Streams streams) {
        this.options = options;
        this.streams = streams;
    }

    void serve(CmId listener, CmChannel requests) {
        listener.listen(MAX_CLIENTS);
        options.debug("rdma_listen");
        while (options.persistent) {
            startClientThread(nextClient(requests));
        }
        try (RpingSession session = options.newSession(nextClient(requests))) {
            session.accept();
            // Further clients are refused rather than kept waiting.
            listener.close();
            answer(session);
        }
    }

    /** Suppresses the errors of the client threads, which fail when the device is closed. */
    @Override
    public void close() {
        closed = true;
    }

    private static CmId nextClient(CmChannel requests) {
        return requests.take(DeviceTool.FOREVER)
                .expect(CmEvent.Type.CONNECT_REQUEST)
                .id();
    }

    private void startClientThread(CmId client) {
        if (!clientPermits.tryAcquire()) {
            streams.reportFailure(
                    "rping",
                    "Refused %s, since %d clients are connected.".formatted(client.remoteAddress(), MAX_CLIENTS));
            client.close();
            return;
        }
        RpingSession session = options.newSession(client);
        Thread.ofPlatform().name("rping-" + client.remoteAddress()).daemon().start(() -> {
            try (session) {
                session.accept();
                answer(session);
            } catch (ToolException | VerbsException | IllegalStateException e) {
                if (!closed) {
                    streams.reportFailure("rping", String.valueOf(e.getMessage()));
                }
            } finally {
                clientPermits.release();
            }
        });
    }

    private void answer(RpingSession session) {
        byte[] data = new byte[options.size];
        MemoryRegion buffer = session.register(data, Access.LOCAL_WRITE);
        try {
            while (true) {
                answerOnePing(session, buffer, data);
            }
        } catch (VerbsException e) {
            DeviceTool.requireDisconnect(e);
            streams.err().println("server DISCONNECT EVENT...");
        }
    }

    private void answerOnePing(RpingSession session, MemoryRegion buffer, byte[] data) {
        RemoteRegion source = session.receive();
        if (source.length() > data.length) {
            throw new ToolException(
                    "The client's pings have %d bytes, but this server has room for %d. Start it with -S %1$d."
                            .formatted(source.length(), data.length));
        }
        int size = (int) source.length();
        session.transfer(new SendRequest().read(source).add(buffer, 0, size));
        String text = PingText.read(data, size);
        if (options.verbose) {
            streams.out().println("server ping data: " + text);
        }
        session.send(GO_AHEAD);

        RemoteRegion sink = session.receive();
        session.transfer(new SendRequest().write(sink).add(buffer, 0, Math.min(text.length() + 1, size)));
        session.send(GO_AHEAD);
    }
}
