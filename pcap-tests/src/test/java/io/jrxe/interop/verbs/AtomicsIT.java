package io.jrxe.interop.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.SendRequest;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The operations whose results the responder keeps for duplicates: atomics, ATOMIC_WRITE and FLUSH. */
@ParameterizedClass(name = "{0}")
@MethodSource("io.jrxe.interop.lab.Roles#withControl")
class AtomicsIT extends VerbsTestBase {
    // No two bytes are alike, so a wrong byte order shows.
    private static final long FIRST = 0x0102_0304_0506_07F8L;
    private static final long SECOND = 0x9112_1314_1516_1718L;

    @BeforeEach
    void connectWithANumberAtOffset64() {
        connect(QpType.RC);
        responder.setNumber(64, FIRST);
    }

    @Test
    void fetchAndAddReturnsTheOldValueAndCarries() {
        requester.post(new SendRequest().fetchAndAdd(responder.address(64), responder.key(), SECOND), 0, 8);

        requester.completes(Operation.FETCH_AND_ADD);
        assertThat(requester.number(0)).isEqualTo(FIRST);
        assertThat(responder.number(64)).isEqualTo(FIRST + SECOND);
    }

    @Test
    void compareAndSwapReplacesOnlyTheExpectedValue() {
        requester.post(new SendRequest().compareAndSwap(responder.address(64), responder.key(), FIRST, SECOND), 0, 8);
        requester.post(new SendRequest().compareAndSwap(responder.address(64), responder.key(), FIRST, 5), 8, 8);

        requester.completes(Operation.COMPARE_AND_SWAP);
        requester.completes(Operation.COMPARE_AND_SWAP);
        assertThat(requester.number(0)).isEqualTo(FIRST);
        assertThat(requester.number(8)).isEqualTo(SECOND);
        assertThat(responder.number(64)).isEqualTo(SECOND);
    }

    @Test
    void atomicWriteStoresItsEightBytes() {
        requester.post(new SendRequest().atomicWrite(responder.address(64), responder.key(), SECOND));

        requester.completes(Operation.ATOMIC_WRITE);
        assertThat(responder.number(64)).isEqualTo(SECOND);
        sendWriteAndRead(2000);
    }

    @Test
    void aFlushOfARangeOrARegionCompletesAndTakesOnePsn() {
        Set<Access> global = Set.of(Access.FLUSH_GLOBAL);
        transfer(Operation.WRITE, 5000);

        requester.post(new SendRequest().flush(responder.address(0), responder.key(), 5000, global));
        requester.completes(Operation.FLUSH);
        requester.post(new SendRequest().flushRegion(responder.key(), global));
        requester.completes(Operation.FLUSH);

        sendWriteAndRead(2000);
    }

    @Test
    void aFlushBeyondTheRegionIsRefused() {
        long length = setup.memoryBytes + 1L;
        requester.post(
                new SendRequest().flush(responder.address(0), responder.key(), length, Set.of(Access.FLUSH_GLOBAL)));

        requester.completes(CompletionStatus.REM_ACCESS_ERR);
    }
}
