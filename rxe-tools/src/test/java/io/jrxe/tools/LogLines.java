package io.jrxe.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.Device;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Collects the devices' log. A side that posted no request gets no completion, so its errors appear only there. */
public final class LogLines extends Handler implements AutoCloseable {
    private final Logger logger = Logger.getLogger("io.jrxe");
    private final BlockingQueue<String> lines = new LinkedBlockingQueue<>();

    public LogLines() {
        logger.addHandler(this);
        logger.setUseParentHandlers(false);
    }

    /** Waits for a line from one device. */
    String from(Device device) throws InterruptedException {
        return await(device.name() + ": ");
    }

    /** Waits for a line that contains a text. */
    public String await(String text) throws InterruptedException {
        while (true) {
            String line = lines.poll(1, TimeUnit.MINUTES);
            assertThat(line).as("a line in the log").isNotNull();
            if (line.contains(text)) {
                return line;
            }
        }
    }

    @Override
    public void publish(LogRecord record) {
        lines.add(record.getMessage());
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
        logger.setUseParentHandlers(true);
    }
}
