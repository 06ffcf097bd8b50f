package io.jrxe.transport.path;

import io.jrxe.observe.Counter;
import io.jrxe.port.Port;
import io.jrxe.port.PortTable;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Flow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The paths that a device's RC and UC QPs use. A path is removed with its last QP. */
public final class PathTable {
    private static final class Entry {
        final PeerPath path;
        final int owner;
        int qps;

        Entry(PeerPath path, int owner) {
            this.path = path;
            this.owner = owner;
        }
    }

    /** A peer has a path for each port and owner, because one owner's injected faults say nothing of another's. */
    private final Map<Gid, List<Entry>> byPeer = new HashMap<>();

    private final PortTable ports;
    private final Supplier<PeerSendWindow> newWindow;
    private final Function<Gid, SlowPeer> newSlowPeer;

    public PathTable(PortTable ports, Supplier<PeerSendWindow> newWindow, Function<Gid, SlowPeer> newSlowPeer) {
        this.newSlowPeer = newSlowPeer;
        this.ports = ports;
        this.newWindow = newWindow;
    }

    /**
     * The path of a flow, until {@link #release}. Paths to one peer share a window, because they share its socket
     * buffer.
     */
    public PeerPath acquire(Flow flow) {
        Port port = ports.portFor(flow);
        List<Entry> entries = byPeer.computeIfAbsent(flow.destination(), _ -> new ArrayList<>(1));
        Entry entry = find(entries, each -> each.path.port() == port && each.owner == flow.owner());
        if (entry == null) {
            PeerSendWindow window = entries.isEmpty()
                    ? newWindow.get()
                    : entries.getFirst().path.window();
            entry = new Entry(
                    new PeerPath(flow.destination(), port, window, newSlowPeer.apply(flow.destination())),
                    flow.owner());
            entries.add(entry);
        }
        entry.qps++;
        return entry.path;
    }

    public void release(PeerPath path) {
        List<Entry> entries = Objects.requireNonNull(byPeer.get(path.peer()));
        Entry entry = Objects.requireNonNull(find(entries, each -> each.path == path));
        if (--entry.qps == 0) {
            entries.remove(entry);
        }
        if (entries.isEmpty()) {
            byPeer.remove(path.peer());
        }
    }

    private static @Nullable Entry find(List<Entry> entries, Predicate<Entry> test) {
        return entries.stream().filter(test).findFirst().orElse(null);
    }

    /** Remembers a drop if it came from a peer, since that may be why one of our requests gets no response. */
    public void onDrop(Gid source, Counter reason, long now) {
        for (Entry entry : byPeer.getOrDefault(source, List.of())) {
            entry.path.onDrop(new DroppedPacket(reason, source, now));
        }
    }
}
