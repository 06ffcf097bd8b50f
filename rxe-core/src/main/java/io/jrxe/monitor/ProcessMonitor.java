package io.jrxe.monitor;

import io.jrxe.config.LogTopic;
import io.jrxe.link.capture.PcapWriter;
import io.jrxe.observe.Incident;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Datagram;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The log and the capture of one of the processes that share a device. A thread of its own writes them, so a process
 * that does not read its output holds up no other. For one thread at a time.
 */
public final class ProcessMonitor {
    private final AsyncLogWriter writer = new AsyncLogWriter();
    private final Consumer<String> output;
    private final IncidentLog log;
    private final @Nullable PacketTrace trace;
    private final @Nullable PcapWriter capture;

    /**
     * Opens the capture file, if there is to be one.
     *
     * @param output writes a line, and may block
     */
    public ProcessMonitor(
            String deviceName, Set<LogTopic> topics, @Nullable Path captureFile, Consumer<String> output) {
        this.output = output;
        this.log = new IncidentLog(() -> deviceName, topics, (_, line) -> line(line));
        this.trace = topics.contains(LogTopic.PACKETS) ? new PacketTrace(deviceName, writer, output) : null;
        this.capture = captureFile == null ? null : PcapWriter.resume(captureFile);
    }

    public void report(Incident incident) {
        log.write(incident, System.nanoTime());
    }

    /** Queues a line, unless the output is far behind. */
    public void line(String text) {
        writer.add(() -> output.accept(text));
    }

    public boolean recordsPackets() {
        return trace != null || capture != null;
    }

    public void record(Datagram datagram, boolean sent) {
        long now = PacketRecorder.epochNanos();
        if (capture != null) {
            capture.record(now, datagram);
            capture.awaitRoom();
        }
        if (trace != null) {
            trace.add(now, sent ? "sent" : "rcvd", datagram);
        }
    }

    /** Runs an action, perhaps on another thread, once all that has been recorded so far is written. */
    public void flush(Runnable then) {
        writeLast(PcapWriter::flush, then);
    }

    /** As {@link #flush}, and closes the capture file. Nothing may be recorded afterwards. */
    public void close(Runnable then) {
        log.close();
        writeLast(PcapWriter::close, then);
    }

    private void writeLast(Consumer<PcapWriter> finish, Runnable then) {
        writer.addEvenIfBehind(() -> {
            try {
                if (capture != null) {
                    finish.accept(capture);
                }
            } catch (VerbsException e) {
                output.accept(String.valueOf(e.getMessage()));
            } finally {
                then.run();
            }
        });
    }
}
