package io.jrxe.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.programs.RcSide;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A persistent FLUSH waits for the disk without the device's lock. The test runs each sync by hand. */
class PersistentFlushTest {
    private static final Duration MILLISECOND = Duration.ofMillis(1);

    private final RuntimeFixture fixture = new RuntimeFixture();
    private final RcSide client = new RcSide(fixture.open());
    private final RcSide server = new RcSide(fixture.open());
    private final Arena arena = Arena.ofShared();
    private MemoryRegion file;

    @BeforeEach
    void connect(@TempDir Path folder) throws IOException {
        RcSide.connect(client, server);
        server.qp.modify(new QpAttributes().access(EnumSet.allOf(Access.class)));
        try (var channel = FileChannel.open(
                folder.resolve("file"), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            file = server.pd.register(
                    channel.map(FileChannel.MapMode.READ_WRITE, 0, 4096, arena),
                    Access.LOCAL_WRITE,
                    Access.REMOTE_WRITE,
                    Access.FLUSH_PERSISTENT);
        }
    }

    private void postFlush(long id) {
        client.qp.postSend(new SendRequest()
                .flushRegion(file.remoteKey(), Set.of(Access.FLUSH_PERSISTENT))
                .id(id)
                .signaled(true));
    }

    @Test
    void otherQpsAreServedDuringASyncAndItsOwnResponsesKeepTheirOrder() {
        var otherClient = new RcSide(client.device);
        var otherServer = new RcSide(server.device);
        RcSide.connect(otherClient, otherServer);
        postFlush(1);
        client.qp.postSend(new SendRequest()
                .write(file.remote())
                .add(client.region, 0, 8)
                .id(2)
                .signaled(true));
        fixture.advance(MILLISECOND);

        otherClient.qp.postSend(
                new SendRequest().write(otherServer.region.remote()).signaled(true));
        assertThat(otherClient.cq.take(MILLISECOND).succeeded()).isTrue();
        assertThat(client.cq.poll(client.cq.newBatch(1), Duration.ofSeconds(2))).isZero();
        assertThat(server.device.counters().get("duplicate_request")).isPositive();
        assertThat(fixture.blockingWork).as("duplicates start no sync").hasSize(1);

        fixture.blockingWork.remove().run();
        assertThat(client.cq.take(MILLISECOND).orThrow().id()).isEqualTo(1);
        assertThat(client.cq.take(MILLISECOND).orThrow().id()).isEqualTo(2);
    }

    private void postSend(long id) {
        server.qp.postReceive(new ReceiveRequest().id(id));
        client.qp.postSend(new SendRequest().id(id).signaled(true));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 1010})
    void noLaterRequestIsExecutedBeforeTheSyncHasFinished(int syncMillis) {
        client.region.memory().set(ValueLayout.JAVA_BYTE, 0, (byte) 7);
        postFlush(1);
        client.qp.postSend(new SendRequest().write(file.remote()).add(client.region, 0, 1));
        postSend(2);
        fixture.advance(MILLISECOND);
        fixture.advance(Duration.ofMillis(syncMillis));
        assertThat(file.memory().get(ValueLayout.JAVA_BYTE, 0)).isZero();
        assertThat(server.cq.poll()).isNull();

        fixture.blockingWork.remove().run();
        assertThat(server.cq.take(MILLISECOND).orThrow().id()).isEqualTo(2);
        assertThat(file.memory().get(ValueLayout.JAVA_BYTE, 0)).isEqualTo((byte) 7);
    }

    @Test
    void aQpThatClosesDuringASyncAcknowledgesWhatCameBeforeTheFlushAndNoMore() {
        List<Integer> acknowledged = new ArrayList<>();
        RuntimeFixture.linkOf(server.device).onSent = packet -> acknowledged.add(packet.psn());
        postSend(0);
        postFlush(1);
        postSend(2);
        fixture.advance(MILLISECOND);
        server.qp.close();
        fixture.advance(MILLISECOND);
        assertThat(acknowledged).containsExactly(0);
        assertThat(client.cq.poll().orThrow().id()).isZero();
    }

    @Test
    void aQpRunsOneSyncAtATime() {
        for (int id = 0; id < 3; id++) {
            postFlush(id);
        }
        for (int id = 0; id < 3; id++) {
            fixture.advance(MILLISECOND);
            assertThat(fixture.blockingWork).hasSize(1);
            fixture.blockingWork.remove().run();
            assertThat(client.cq.take(MILLISECOND).orThrow().id()).isEqualTo(id);
        }
    }

    @Test
    void aSyncThatFailsIsANak() {
        postFlush(1);
        postSend(2);
        fixture.advance(MILLISECOND);
        arena.close();
        fixture.blockingWork.remove().run();
        assertThat(client.cq.take(MILLISECOND).status()).isEqualTo(CompletionStatus.REM_ACCESS_ERR);
        assertThat(server.device.asyncEvents().take(MILLISECOND).explain()).contains("arena was closed");
        assertThat(server.cq.poll().status()).isEqualTo(CompletionStatus.WR_FLUSH_ERR);
    }

    @Test
    void aSyncThatOutlivesItsQpSendsNothing() {
        postFlush(1);
        fixture.advance(MILLISECOND);
        server.qp.close();
        file.close();
        fixture.blockingWork.remove().run();
        fixture.advance(MILLISECOND);
        assertThat(server.device.counters()).containsEntry("sent_pkts", 0L);
        server.device.allocatePd();
    }
}
