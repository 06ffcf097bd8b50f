package io.jrxe.link.shm;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.LinkKind;
import io.jrxe.link.Eventually;
import io.jrxe.link.LinkFixture;
import io.jrxe.link.LinkFixture.Arrival;
import io.jrxe.link.LinkFixtures;
import io.jrxe.link.OnBothLinks;
import io.jrxe.wire.Flow;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SharedMemoryPortTest {
    private static final int[] BURST = IntStream.generate(() -> 4096).limit(32).toArray();

    @RegisterExtension
    final LinkFixtures fixtures = new LinkFixtures();

    private final LinkFixture a = fixtures.open(LinkKind.AUTO);

    /** Sends until a packet waits in the ring while its receiver is held. Returns how many it has sent. */
    private static int sendUntilOnRing(LinkFixture from, LinkFixture to) {
        int arrivedBefore = to.arrivals.size();
        var sent = new AtomicInteger();
        Eventually.until("packets take the ring", () -> {
            boolean isOnRing;
            synchronized (to) {
                from.send(to.gid(), 8);
                isOnRing = unreadBytes(from, to) > 0;
            }
            to.await(arrivedBefore + sent.incrementAndGet());
            return isOnRing;
        });
        return sent.get();
    }

    private static long unreadBytes(LinkFixture from, LinkFixture to) {
        synchronized (from) {
            return from.link.unreadBytes(to.gid());
        }
    }

    @Test
    void trafficMovesToARingInOrderAndItsFileHasNoName() {
        LinkFixture b = fixtures.open(LinkKind.AUTO);
        int before = sendUntilOnRing(a, b);

        a.send(new Flow(a.gid(), b.gid(), 0x68), 0, 4096);

        List<Arrival> arrivals = b.await(before + 2);
        assertThat(arrivals)
                .extracting(Arrival::psn)
                .isEqualTo(IntStream.range(0, before + 2).boxed().toList());
        assertThat(arrivals.getLast()).isEqualTo(new Arrival(a.gid(), b.gid(), 4096 + 16, before + 1, 0, 0x68));
        assertThat(MappedRings.on(fixtures.udpPort)).hasSize(2).allMatch(line -> line.endsWith("(deleted)"));
    }

    @Test
    void aReaderThatIsBehindPausesItsSenderAndLosesNothing() {
        LinkFixture b = fixtures.open(LinkKind.AUTO);
        int sent = sendUntilOnRing(a, b);

        synchronized (b) {
            for (int bursts = 0; bursts < 8 && !a.isPaused(b.gid()); bursts++) {
                a.send(b.gid(), BURST);
                sent += BURST.length;
            }
            assertThat(a.isPaused(b.gid())).isTrue();
        }

        assertThat(b.await(sent)).hasSize(sent);
        Eventually.until("the sender may go on", () -> !a.isPaused(b.gid()));
        assertThat(a.takeFailures()).isZero();
    }

    @Test
    void aDamagedRingIsGivenUpAndHarmsNoOther() throws IOException {
        LinkFixture b = fixtures.open(LinkKind.AUTO);
        LinkFixture c = fixtures.open(LinkKind.AUTO);
        sendUntilOnRing(a, b);
        sendUntilOnRing(b, a);
        String mapping = MappedRings.on(fixtures.udpPort).getFirst();
        sendUntilOnRing(a, c);
        byte[] junk = new byte[RingFile.BYTES];
        new Random(1).nextBytes(junk);

        MappedRings.overwrite(mapping, 0, junk);

        a.link.wake();
        b.link.wake();
        Eventually.until("both ends have said so", () -> !a.warnings.isEmpty() && !b.warnings.isEmpty());
        assertThat(a.warnings)
                .singleElement()
                .asString()
                .contains("damaged", b.gid().toString());
        assertThat(sendUntilOnRing(a, c)).isOne();
        assertThat(sendUntilOnRing(a, b)).isPositive();
    }

    @Test
    void aPeerThatClosesHasItsLastPacketsReadAndItsSuccessorGetsANewRing() {
        LinkFixture first = fixtures.open(LinkKind.AUTO, "127.0.0.2");
        int sent = sendUntilOnRing(first, a);

        synchronized (a) {
            first.send(a.gid(), 8);
            first.close();
        }

        a.await(sent + 1);
        Eventually.until(
                "the ring is unmapped", () -> MappedRings.on(fixtures.udpPort).isEmpty());
        sendUntilOnRing(fixtures.open(LinkKind.AUTO, "127.0.0.2"), a);
        assertThat(a.warnings).isEmpty();
    }

    @OnBothLinks
    void aPeerWhoseLinkIsNamedGetsOnlyItsPacketsAndOnlyOverUdp(LinkKind link) {
        LinkFixture b = fixtures.open(link);

        for (int round = 1; round <= 200; round++) {
            a.send(b.gid(), 8);
            b.await(round);
            b.send(a.gid(), 8);
            a.await(round);
        }

        assertThat(b.arrivals).hasSize(200).noneMatch(arrival -> arrival.psn() < 0);
        assertThat(MappedRings.on(fixtures.udpPort)).isEmpty();
    }
}
