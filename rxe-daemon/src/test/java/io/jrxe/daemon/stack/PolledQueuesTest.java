package io.jrxe.daemon.stack;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PolledQueuesTest {
    private static final class CountingQueue implements PolledQueues.Queue {
        int posted;
        int taken;
        boolean hasDoorbell;

        @Override
        public boolean hasNewPosts() {
            return taken < posted;
        }

        @Override
        public void takePosts() {
            taken = posted;
        }

        @Override
        public void stopPolling() {
            hasDoorbell = true;
        }
    }

    private final PolledQueues polled = new PolledQueues();
    private final CountingQueue busy = new CountingQueue();
    private final CountingQueue quiet = new CountingQueue();

    @Test
    void aQuietQueueGetsItsDoorbellBackWhileABusyOneStaysPolled() {
        polled.add(quiet);
        polled.add(busy);

        for (int i = 0; i < 1000; i++) {
            busy.posted++;
            polled.poll();
        }

        assertThat(quiet.hasDoorbell).isTrue();
        assertThat(busy.hasDoorbell).isFalse();
        assertThat(busy.taken).isEqualTo(1000);
    }

    @Test
    void everyQueueButADestroyedOneGetsItsDoorbellBackBeforeASleep() {
        polled.add(quiet);
        polled.add(busy);
        polled.remove(quiet);

        polled.stopPolling();

        assertThat(busy.hasDoorbell).isTrue();
        assertThat(quiet.hasDoorbell).isFalse();
        assertThat(polled.isEmpty()).isTrue();
    }

    @Test
    void theNumberOfPolledQueuesIsBounded() {
        assertThat(Stream.generate(CountingQueue::new).limit(1000).filter(polled::add))
                .hasSize(64);
    }
}
