package io.jrxe.cm;

import static io.jrxe.verbs.cm.CmEvent.Type.DISCONNECTED;
import static io.jrxe.verbs.cm.CmEvent.Type.TIMEWAIT_EXIT;
import static io.jrxe.wire.cm.CmMessage.Kind.REJ;
import static io.jrxe.wire.cm.CmMessage.Kind.RTU;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.transport.path.PeerSockets;
import io.jrxe.verbs.Gid;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The client watches a server that is a process of its host. */
class PeerWatchTest extends Timeline {
    private static final Duration SECOND = Duration.ofSeconds(1);

    private final Map<Gid, PeerSockets.Socket> sockets = new HashMap<>();
    private boolean isServerLocal = true;
    private int looks;

    @BeforeEach
    void watch() {
        sockets.put(client.gid, new PeerSockets.Socket(1, 0, 0));
        sockets.put(server.gid, new PeerSockets.Socket(2, 0, 0));
        client.manager.watchPeers(new PeerSockets() {
            @Override
            public boolean isVacant(Gid peer) {
                return isServerLocal && !sockets.containsKey(peer);
            }

            @Override
            public Map<Gid, Socket> socketsOf(Collection<Gid> peers) {
                looks++;
                return sockets;
            }
        });
    }

    @Test
    void aSocketThatHasGoneEndsTheConnectionAndTheWatch() {
        establish();
        fixture.staysQuietFor(SECOND.multipliedBy(10));
        active.reports();

        sockets.remove(server.gid);
        fixture.advance(SECOND);
        active.reports(DISCONNECTED, TIMEWAIT_EXIT);
        int looksSoFar = looks;
        fixture.advance(SECOND.multipliedBy(10));
        assertThat(looks).isEqualTo(looksSoFar);
    }

    @Test
    void aSuccessorOnTheAddressIsAskedAndEndsOnlyWhatItNeverHad() {
        establish();
        fixture.advance(SECOND);
        sockets.put(server.gid, new PeerSockets.Socket(3, 0, 0));
        fixture.advance(SECOND);
        CmFixture.Sent question = client.emits(RTU);

        question.to(server);
        assertThat(server.sent()).isEmpty();
        passive.reports();

        CmFixture.Node successor = fixture.node("10.0.0.2");
        question.to(successor);
        successor.emits(REJ).to(client);
        active.reports(DISCONNECTED);
    }

    @Test
    void aPeerOnAnotherHostIsLookedUpOnce() {
        isServerLocal = false;
        sockets.remove(server.gid);
        establish();
        fixture.advance(SECOND.multipliedBy(10));

        active.reports();
        assertThat(looks).isOne();
    }

    @Test
    void aHostThatShowsNoSocketEndsNothing() {
        sockets.clear();
        establish();
        fixture.advance(SECOND.multipliedBy(10));

        active.reports();
    }
}
