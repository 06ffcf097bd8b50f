package io.jrxe.sim.virtual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class WatchdogTest {
    @Test
    void aLoopThatNeverWaitsIsFoundByItsCpuTime() {
        assertThat(findingAbout(() -> {
                    while (!Thread.currentThread().isInterrupted()) {
                        Thread.onSpinWait();
                    }
                    return null;
                }))
                .contains("without a wait", "Device.sleep");
    }

    @Test
    void aThreadInASystemCallCountsAsBlocked() throws IOException {
        Pipe pipe = Pipe.open();
        try (var source = pipe.source();
                var _ = pipe.sink()) {
            assertThat(findingAbout(() -> source.read(ByteBuffer.allocate(1)))).contains("blocked outside");
        }
    }

    private static String findingAbout(Callable<?> body) {
        Thread thread = Thread.ofPlatform().daemon().start(new FutureTask<>(body));
        try {
            var watchdog = new Watchdog(thread, Duration.ofMillis(200));
            String finding = null;
            while (finding == null) {
                finding = watchdog.sample();
            }
            return finding;
        } finally {
            thread.interrupt();
        }
    }
}
