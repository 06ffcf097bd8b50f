package io.jrxe.transport;

import static io.jrxe.sim.TracePacket.*;
import static io.jrxe.verbs.CompletionStatus.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.sim.ScriptedPeer;
import io.jrxe.sim.TracePacket;
import io.jrxe.sim.TracePacket.Field;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Registration, windows, and memory that goes away. */
class MemoryTest {
    private static final Set<Access> WRITE = Set.of(Access.REMOTE_WRITE);

    private final QpEnd end = QpEnd.rc(false);
    private final ScriptedPeer peer = end.script(attributes -> attributes.access(EnumSet.allOf(Access.class)));

    private int bind(MemoryWindow window, Set<Access> rights, long offset, long length) {
        int key = window.nextKey();
        end.post(new SendRequest().bindWindow(window, key, rights).add(end.region, offset, length));
        return key;
    }

    private TracePacket writeThrough(int key, long address) {
        return write().at(RemoteRegion.of(address, 0, key)).payload("hi").ackRequested(true);
    }

    private void isRefused(TracePacket request, String words) {
        peer.inject(request);
        peer.expect(nak(2));
        assertThat(end.raised(AsyncEvent.Type.QP_ACCESS_ERR).getFirst().explain())
                .contains(words);
    }

    @Test
    void registrationRefusesWhatTheDeviceCouldNotHonour() {
        try (Arena confined = Arena.ofConfined()) {
            assertThatThrownBy(() -> end.pd.register(confined.allocate(8))).hasMessageContaining("Arena.ofShared()");
        }
        MemorySegment memory = Arena.ofAuto().allocate(8);
        assertThatThrownBy(() -> end.pd.register(memory.asReadOnly(), Access.LOCAL_WRITE))
                .hasMessageContaining("read-only");
        assertThatThrownBy(() -> end.pd.register(memory, Access.REMOTE_WRITE)).hasMessageContaining("need LOCAL_WRITE");
        assertThatThrownBy(() -> end.pd.register(memory, Access.FLUSH_PERSISTENT))
                .hasMessageContaining("mapped file");
        assertThatThrownBy(() -> end.pd.register(memory, -4, Set.of())).hasMessageContaining("wrap");
        assertThatThrownBy(() -> end.pd.register(new byte[8], Access.LOCAL_WRITE, Access.REMOTE_ATOMIC))
                .hasMessageContaining("outside the Java heap");
    }

    @Test
    @SuppressWarnings("MustBeClosedChecker") // Closing it early is the point.
    void memoryWhoseArenaHasClosedGivesErrorsOnBothSides() {
        Arena arena = Arena.ofShared();
        MemoryRegion region = end.pd.register(arena.allocate(8, 8), QpEnd.ALL_RIGHTS);
        QpEnd other = new QpEnd(end.simulation, QpType.RC);
        other.script();
        MemoryRegion source = other.pd.register(region.memory());
        arena.close();
        isRefused(fetchAndAdd(1).at(region.remote()), "arena was closed");
        other.post(new SendRequest().add(source.slice()));
        assertThat(other.completesWith(LOC_PROT_ERR).explain()).contains("arena was closed");
    }

    @Test
    void aMappedFileIsFlushedAndOneThatShrankGivesAnError(@TempDir Path folder) throws IOException {
        Path path = folder.resolve("mapped");
        try (var arena = Arena.ofShared();
                var file = FileChannel.open(
                        path, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            var region = end.pd.register(
                    file.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 16, arena),
                    Access.LOCAL_WRITE,
                    Access.REMOTE_WRITE,
                    Access.FLUSH_PERSISTENT);
            var request = write().at(region.remote()).payload(QpEnd.pattern(1000));
            // Enough to have the copy compiled, where the JVM reports the fault late.
            for (int psn = 0; psn < 20_000; psn++) {
                peer.inject(request.psn(psn));
            }
            peer.inject(flush().psn(20_000).at(region.remote()).dmaLength(1000).with(Field.FLUSH_PLACEMENT, 2));
            peer.expect(readResponse().psn(20_000));
            assertThat(Files.readAllBytes(path)).startsWith(QpEnd.pattern(1000));
            file.truncate(0);
            isRefused(request.psn(20_001), "file shrank");
        }
    }

    @Test
    void aFlushOfAWholeRegionNeedsItsKeyAndRightButNoAddress() {
        var other = new QpEnd(end.simulation, QpType.RC);
        var owner = new QpEnd(end.simulation, QpType.RC);
        other.connect(owner, attributes -> attributes.access(EnumSet.allOf(Access.class)));
        other.post(new SendRequest().flushRegion(owner.region.remoteKey(), Set.of(Access.FLUSH_GLOBAL)));
        other.post(new SendRequest().flushRegion(owner.region.remoteKey(), Set.of(Access.FLUSH_PERSISTENT)));
        end.simulation.advance(Duration.ofMillis(1));
        other.completes(SUCCESS, REM_ACCESS_ERR);
    }

    @Test
    void aRegionHasAChosenAddressAndKeepsItsKeyWhenReregistered() {
        byte[] first = new byte[8];
        byte[] second = new byte[8];
        var region =
                end.pd.register(MemorySegment.ofArray(first), 0x500, Set.of(Access.LOCAL_WRITE, Access.REMOTE_WRITE));
        int key = region.remoteKey();
        peer.inject(writeThrough(key, 0x506).psn(0));
        region.reregister(
                end.pd,
                MemorySegment.ofArray(second),
                Set.of(Access.LOCAL_WRITE, Access.REMOTE_WRITE, Access.ZERO_BASED));
        peer.inject(writeThrough(key, 0).psn(1));
        assertThat(first).endsWith('h', 'i');
        assertThat(second).startsWith('h', 'i');
        QpEnd.heard(peer);

        ProtectionDomain elsewhere = end.device.allocatePd();
        region.reregister(elsewhere, region.memory(), region.access());
        assertThatThrownBy(elsewhere::close).hasMessageContaining("used by " + region);
        isRefused(writeThrough(key, 0).psn(2), "belongs to " + elsewhere);
    }

    @Test
    void aWindowGrantsItsOwnRangeAndNotItsRegions() {
        var window = end.pd.allocateWindow(MemoryWindow.Type.TYPE_1);
        int key = bind(window, WRITE, 100, 10);
        assertThat(end.completesWith(SUCCESS).operation()).isEqualTo(Operation.BIND_WINDOW);
        assertThat(window.remoteKey()).isEqualTo(key);
        assertThatThrownBy(end.region::close).hasMessageContaining("used by " + window);
        peer.inject(writeThrough(key, end.region.address() + 108).psn(0));
        peer.expect(ack());
        assertThat(end.region.memory().getString(108)).isEqualTo("hi");
        isRefused(writeThrough(key, end.region.address() + 109).psn(1), "outside");
        window.close();
        end.region.close();
    }

    @ParameterizedTest
    @CsvSource({"REMOTE_ATOMIC, outside the Java heap", "FLUSH_PERSISTENT, needs a mapped file"})
    void aWindowCannotGrantWhatItsMemoryCannotHonour(Access right, String words) {
        var heap = end.pd.register(new byte[64], Access.LOCAL_WRITE, Access.WINDOW_BIND);
        var window = end.pd.allocateWindow(MemoryWindow.Type.TYPE_1);
        int oldKey = window.remoteKey();
        end.post(new SendRequest()
                .bindWindow(window, window.nextKey(), Set.of(right))
                .add(heap.slice()));
        assertThat(end.completesWith(MW_BIND_ERR).explain()).contains(words);
        assertThat(window.remoteKey()).isEqualTo(oldKey);
        heap.close();
    }

    @Test
    void aBindWithoutAWindowOrRightsIsRefusedBeforeItIsPosted() {
        var window = end.pd.allocateWindow(MemoryWindow.Type.TYPE_1);
        assertThatThrownBy(() -> new SendRequest().bindWindow(null, 0, WRITE)).hasMessage("target");
        assertThatThrownBy(() -> new SendRequest().bindWindow(window, 0, null)).hasMessage("rights");
    }

    @Test
    void aTypeOneWindowIsRevokedByBindingNoBytes() {
        var window = end.pd.allocateWindow(MemoryWindow.Type.TYPE_1);
        bind(window, WRITE, 0, 10);
        isRefused(writeThrough(bind(window, WRITE, 0, 0), end.region.address()), "not bound");
    }

    @Test
    void aTypeTwoWindowServesOnlyItsQpAndIsRevokedWithIt() {
        int key = bind(
                end.pd.allocateWindow(MemoryWindow.Type.TYPE_2),
                Set.of(Access.REMOTE_WRITE, Access.ZERO_BASED),
                50,
                10);
        peer.inject(writeThrough(key, 0));
        peer.expect(ack());
        assertThat(end.region.memory().getString(50)).isEqualTo("hi");
        peer.connect(end.pd.createQp(end.qp.spec()), QpEnd.usual(_ -> {}));
        isRefused(writeThrough(key, 0), "another QP");
        end.qp.close();
        end.region.close();
    }

    @Test
    void aSendWithInvalidateRevokesTheWindowAndSaysSo() {
        int key = bind(end.pd.allocateWindow(MemoryWindow.Type.TYPE_2), WRITE, 0, 10);
        end.postReceive(8);
        peer.inject(send().psn(0).with(Field.INVALIDATE_KEY, key));
        WorkCompletion done = end.completes(SUCCESS, SUCCESS).getLast();
        assertThat(List.of(done.hasInvalidatedKey(), done.invalidatedKey())).containsExactly(true, key);
        isRefused(writeThrough(key, end.region.address()).psn(1), "invalidated");
    }

    @Test
    void aRegionCannotBeInvalidated() {
        end.postReceive(8);
        peer.inject(send().with(Field.INVALIDATE_KEY, end.region.remoteKey()));
        peer.expect(nak(2));
        assertThat(end.completesWith(CompletionStatus.LOC_ACCESS_ERR).explain()).contains("names a region");
    }

    @Test
    void onlyTheQpThatBoundAWindowCanInvalidateIt() {
        int key = bind(end.pd.allocateWindow(MemoryWindow.Type.TYPE_2), WRITE, 0, 10);
        end.completes(SUCCESS);
        QueuePair other = end.pd.createQp(end.qp.spec());
        peer.connect(other, QpEnd.usual(_ -> {}));
        other.postSend(new SendRequest().invalidate(key));
        assertThat(end.completesWith(MW_BIND_ERR).explain()).contains("another QP");
    }

    @Test
    void aLocalInvalidateWaitsForEverythingBeforeItAndABindDoesNot() {
        var window = end.pd.allocateWindow(MemoryWindow.Type.TYPE_2);
        end.postSend("first");
        int key = bind(window, WRITE, 0, 10);
        end.post(new SendRequest().invalidate(key));
        end.postSend("last");
        assertThat(QpEnd.psnsHeard(peer)).containsExactly(0);
        peer.inject(writeThrough(key, end.region.address()));
        peer.expect(ack());
        end.completes();
        peer.inject(ack().psn(0));
        peer.expect(send().psn(1));
        end.completes(SUCCESS, SUCCESS, SUCCESS);
        bind(window, WRITE, 0, 10);
        bind(window, WRITE, 0, 10);
        peer.inject(ack().psn(1));
        assertThat(end.completes(SUCCESS, SUCCESS, MW_BIND_ERR).getLast().explain())
                .contains("invalidate it first");
    }

    @Test
    void aBindNeedsTheRegionsConsent() {
        var window = end.pd.allocateWindow(MemoryWindow.Type.TYPE_1);
        var readOnly = end.pd.register(new byte[8], Access.WINDOW_BIND);
        assertThatThrownBy(() -> end.post(new SendRequest().bindWindow(window, 1, WRITE)))
                .hasMessageContaining("nextKey()");
        assertThatThrownBy(() -> end.post(new SendRequest()
                        .bindWindow(window, window.nextKey(), WRITE)
                        .add(readOnly.slice())
                        .add(readOnly.slice())))
                .hasMessageContaining("one buffer");
        end.post(new SendRequest().bindWindow(window, window.nextKey(), WRITE).add(readOnly.slice()));
        assertThat(end.completesWith(MW_BIND_ERR).explain()).contains("lacks the right [LOCAL_WRITE]");
    }

    @Test
    void aTypeOneWindowCannotBeInvalidated() {
        end.post(new SendRequest().invalidate(bind(end.pd.allocateWindow(MemoryWindow.Type.TYPE_1), WRITE, 0, 8)));
        assertThat(end.completes(SUCCESS, LOC_QP_OP_ERR).getLast().explain()).contains("type 1");
    }

    @Test
    @Tag("slow")
    void anAtomicIsAtomicAgainstTheApplicationsOwn() throws InterruptedException {
        VarHandle number = ValueLayout.JAVA_LONG.varHandle();
        var stop = new AtomicBoolean();
        var added = new AtomicLong();
        Thread application = Thread.ofPlatform().start(() -> {
            while (!stop.get() && added.get() < 1_000_000_000L) {
                var _ = (long) number.getAndAdd(end.region.memory(), 0L, 1L);
                added.incrementAndGet();
            }
        });
        for (int psn = 0; psn < 20_000; psn++) {
            peer.inject(fetchAndAdd(1L << 32).psn(psn).at(end.at(0)));
        }
        stop.set(true);
        application.join();
        assertThat(end.region.memory().get(ValueLayout.JAVA_LONG, 0)).isEqualTo((20_000L << 32) + added.get());
    }
}
