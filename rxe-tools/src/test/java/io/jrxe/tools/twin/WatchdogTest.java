package io.jrxe.tools.twin;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.Rxe;
import io.jrxe.config.Settings;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendRequest;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WatchdogTest {
    /** A side channel on which the peer writes nothing. */
    private record IdleChannel(boolean peerLeft, boolean hasUnreadItem) implements SideChannel {
        @Override
        public InetAddress peer() {
            return InetAddress.getLoopbackAddress();
        }

        @Override
        public void write(byte[] item) {}

        @Override
        public boolean read(byte[] item) {
            return false;
        }

        @Override
        public long packetsReceived() {
            return 0;
        }

        @Override
        public void close() {}
    }

    private final Device device = Rxe.open(Settings.builder().buildIsolated());

    @AfterEach
    void close() {
        device.close();
    }

    @ParameterizedTest
    @CsvSource({
        "false, false, has stood still",
        "false, true,  The peer has finished its run",
        "true,  false, The peer ended before the test did"
    })
    void aStalledRunEndsWithTheLikelyCause(boolean peerLeft, boolean hasUnreadItem, String cause) {
        assertThatThrownBy(() -> idleForEver(watchdog(new IdleChannel(peerLeft, hasUnreadItem))))
                .hasMessageContaining(cause);
    }

    @Test
    void aPeerThatNeverWritesItsNextItemEndsTheWait() {
        var channel = new IdleChannel(false, false);
        assertThatThrownBy(() -> watchdog(channel).await(channel, 4)).hasMessageContaining("has stood still");
    }

    @Test
    void endlessRnrRetriesDoNotCountAsProgress() {
        QueuePair qp = QpSetup.create(device.allocatePd(), new QpSpec(QpType.RC, device.createCq(4)), Set.of());
        LocalGid gid = LocalGid.at(device, 0);
        QpAddress itself = QpAddress.of(qp, gid.gid());
        QpSetup.connect(
                qp, itself, itself, gid.routeTo(gid.gid()), new QpSetup.ConnectAttributes(Mtu.MTU_1024, 20, 1, 1));
        qp.postSend(new SendRequest());
        while (device.counters().get("rcvd_rnr_err") == 0) {
            LockSupport.parkNanos(100_000);
        }

        assertThatThrownBy(() -> idleForEver(watchdog(null)))
                .hasMessageContainingAll("has stood still", "rcvd_rnr_err=");
    }

    private Watchdog watchdog(SideChannel channel) {
        return new Watchdog(device, channel, Duration.ofMillis(100));
    }

    private static void idleForEver(Watchdog watchdog) {
        for (long start = System.nanoTime(); System.nanoTime() - start < TimeUnit.SECONDS.toNanos(30); ) {
            watchdog.idle();
            LockSupport.parkNanos(100_000);
        }
    }
}
