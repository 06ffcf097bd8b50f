package io.jrxe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.config.LinkKind;
import io.jrxe.config.Settings;
import io.jrxe.link.Eventually;
import io.jrxe.link.LinkFixture;
import io.jrxe.link.OnEveryPort;
import io.jrxe.programs.Programs;
import io.jrxe.programs.RcSide;
import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.Listener;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;

/** Many threads post, poll and close on two real devices at once. {@code -Djrxe.stress=N} makes it N times as long. */
class StressTest {
    private static final int SCALE = Integer.getInteger("jrxe.stress", 1);
    private static final int POSTERS = 3;
    private static final int ADDS_PER_POSTER = 1500 * SCALE;
    private static final int ROUNDS = 40 * SCALE;

    private final int udpPort = LinkFixture.freeUdpPort();
    private final ExecutorService threads =
            Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory());
    private Device near;
    private Device far;

    private void open(LinkKind link) {
        Settings settings = Settings.builder().link(link).port(udpPort).log().build();
        near = Rxe.open(settings);
        far = Rxe.open(settings);
    }

    @AfterEach
    void close() {
        threads.shutdownNow();
        near.close();
        far.close();
    }

    private void runTogether(List<Runnable> jobs) {
        var done = jobs.stream()
                .map(job -> CompletableFuture.runAsync(job, threads))
                .toList();
        var firstFailure = new CompletableFuture<Void>();
        done.forEach(job -> {
            var _ = job.exceptionally(failure -> {
                firstFailure.completeExceptionally(failure);
                return null;
            });
        });
        var all = CompletableFuture.allOf(done.toArray(CompletableFuture<?>[]::new));
        assertThat(CompletableFuture.anyOf(all, firstFailure)).succeedsWithin(Eventually.TIMEOUT.multipliedBy(SCALE));
    }

    @OnEveryPort
    void everyRequestCompletesOnceWhileOtherThreadsOpenAndClose(LinkKind link) {
        open(link);
        var adder = new RcSide(near);
        var counter = new RcSide(far);
        RcSide.connect(adder, counter);
        int total = POSTERS * ADDS_PER_POSTER;
        var completions = new AtomicIntegerArray(total);
        var completed = new AtomicInteger();
        var room = new Semaphore(RcSide.DEPTH);

        List<Runnable> jobs = new ArrayList<>();
        for (int poster = 0; poster < POSTERS; poster++) {
            int firstId = poster * ADDS_PER_POSTER;
            jobs.add(() -> postAdds(adder, counter, room, firstId));
        }
        for (Duration wait : List.of(Duration.ZERO, Duration.ofMillis(5))) {
            jobs.add(() -> {
                CompletionBatch batch = adder.cq.newBatch(8);
                while (completed.get() < total) {
                    int count = wait.isZero() ? adder.cq.poll(batch) : adder.cq.poll(batch, wait);
                    for (WorkCompletion completion : batch) {
                        assertThat(completion.succeeded())
                                .as(completion::explain)
                                .isTrue();
                        completions.incrementAndGet((int) completion.id());
                    }
                    completed.addAndGet(count);
                    room.release(count);
                    LockSupport.parkNanos(count == 0 ? 1000 : 0);
                }
            });
        }
        jobs.addAll(List.of(
                this::copyAndCompare, this::closeUnderTraffic, this::closeUnderTraffic, this::connectAgainAndAgain));
        runTogether(jobs);

        assertThat(IntStream.range(0, total).filter(id -> completions.get(id) != 1))
                .isEmpty();
        assertThat(counter.region.memory().get(ValueLayout.JAVA_LONG, 0)).isEqualTo(total);
    }

    private static void postAdds(RcSide adder, RcSide counter, Semaphore room, int firstId) {
        var request = new SendRequest();
        for (int id = firstId; id < firstId + ADDS_PER_POSTER; id++) {
            room.acquireUninterruptibly();
            request.clear().id(id).signaled(true).add(adder.region, 0, Long.BYTES);
            assertThat(adder.qp.postSend(request.fetchAndAdd(counter.region.address(), counter.region.remoteKey(), 1)))
                    .isTrue();
        }
    }

    private void copyAndCompare() {
        var a = new RcSide(far);
        var b = new RcSide(near);
        RcSide.connect(a, b);
        int half = RcSide.BYTES / 2;
        for (int round = 0; round < 5 * ROUNDS; round++) {
            byte[] data = new byte[ThreadLocalRandom.current().nextInt(1, half)];
            ThreadLocalRandom.current().nextBytes(data);
            a.region.memory().copyFrom(MemorySegment.ofArray(data));
            a.qp.postSend(new SendRequest().write(b.region.remote()).add(a.region, 0, data.length));
            a.qp.postSend(new SendRequest()
                    .read(b.region.remote())
                    .add(a.region, half, data.length)
                    .signaled(true));
            assertThat(a.cq.take(Eventually.TIMEOUT).status()).isEqualTo(CompletionStatus.SUCCESS);
            assertThat(a.region.memory().asSlice(half, data.length).mismatch(MemorySegment.ofArray(data)))
                    .isEqualTo(-1);
        }
    }

    /** Once a region has closed its memory is never touched, although WRITEs for it keep arriving. */
    private void closeUnderTraffic() {
        for (int round = 0; round < ROUNDS; round++) {
            var writer = new RcSide(near);
            var victim = new RcSide(far);
            RcSide.connect(writer, victim);
            writer.region.memory().fill((byte) 1);
            for (int i = 0; i < 8; i++) {
                writer.qp.postSend(new SendRequest()
                        .write(victim.region.remote())
                        .add(writer.region.slice())
                        .signaled(true));
            }
            writer.cq.take(Eventually.TIMEOUT);
            MemorySegment memory = victim.region.memory();
            victim.region.close();
            memory.fill((byte) 0);
            writer.cq.poll(writer.cq.newBatch(1), Duration.ofMillis(1));
            victim.close();
            writer.close();
            assertThat(memory.mismatch(MemorySegment.ofArray(new byte[RcSide.BYTES])))
                    .isEqualTo(-1);
        }
    }

    private void connectAgainAndAgain() {
        for (int round = 0; round < ROUNDS; round++) {
            try (Listener listener = Endpoint.listen(far, Programs.SERVICE);
                    Endpoint client = Endpoint.beginConnect(near, Programs.SERVICE);
                    Endpoint server = listener.accept(Eventually.TIMEOUT)) {
                client.send(new byte[] {(byte) round});
                assertThat(server.receive(Eventually.TIMEOUT)).containsExactly(round);
            }
        }
    }

    @OnEveryPort
    void closingTheDeviceEndsEveryThreadThatUsesIt(LinkKind link) {
        open(link);
        var busy = new CountDownLatch(4);
        List<Runnable> jobs = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            var a = new RcSide(near);
            var b = new RcSide(far);
            RcSide.connect(a, b);
            jobs.add(() -> assertThatThrownBy(() -> {
                        for (int round = 0; ; round++) {
                            a.qp.postSend(new SendRequest()
                                    .write(b.region.remote())
                                    .add(a.region.slice())
                                    .signaled(true));
                            a.cq.take(Eventually.TIMEOUT);
                            if (round == 10) {
                                busy.countDown();
                            }
                        }
                    })
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("closed"));
        }
        Runnable closer = () -> {
            Eventually.until("traffic flows", () -> busy.getCount() == 0);
            near.close();
        };
        jobs.addAll(List.of(closer, closer));
        runTogether(jobs);
    }
}
