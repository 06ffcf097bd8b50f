package io.jrxe.workload;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A memory window that one end of a connection grants the other. Prerequisites order the two ends' requests: a use
 * waits for the bind, and a change waits for the last use.
 */
final class MemoryWindowModel {
    private static final Set<Access> RIGHTS = EnumSet.of(Access.REMOTE_READ, Access.REMOTE_WRITE, Access.REMOTE_ATOMIC);

    private final SeededRandom random;
    private final TargetMemory target;
    private final MemoryWindow window;
    private int key;
    private int start;
    private int length;
    private long address;
    private @Nullable PlannedRequest lastChange;
    private @Nullable PlannedRequest lastUse;

    MemoryWindowModel(Harness harness, QpModel user) {
        random = harness.random;
        target = user.target();
        ProtectionDomain pd = user.peer().host.pd;
        MemoryWindow.Type type = random.oneIn(3) ? MemoryWindow.Type.TYPE_1 : MemoryWindow.Type.TYPE_2;
        window =
                harness.objects.create(() -> pd.allocateWindow(type), pd, new ObjectTracker.OptionalUse(target.region));
        key = window.remoteKey();
    }

    MemoryWindow.Type type() {
        return window.type();
    }

    int key() {
        return key;
    }

    boolean isBound() {
        return length > 0;
    }

    boolean fits(int bytes) {
        return isBound() && bytes <= length;
    }

    /** Returns the owner's request that binds the window to a new range, under a new key. */
    PlannedRequest bind() {
        start = random.between(0, target.size / 2) & -Long.BYTES;
        length = random.between(Long.BYTES, target.size - start);
        key = keyWithLowBytePlus(1);
        Set<Access> rights = EnumSet.copyOf(RIGHTS);
        address = target.region.address() + start;
        if (type() == MemoryWindow.Type.TYPE_2 && random.oneIn(3)) {
            rights.add(Access.ZERO_BASED);
            address = 0;
        }
        return change(new SendRequest().bindWindow(window, key, rights).add(target.region, start, length));
    }

    /** Returns the owner's request that revokes the window. */
    PlannedRequest invalidate() {
        length = 0;
        return change(new SendRequest().invalidate(key));
    }

    /** Notes the user's SEND that revokes the window. Without a fence, a READ before it could not be repeated. */
    void invalidateBy(PlannedRequest send) {
        length = 0;
        send.wr.fenced(true);
        use(send);
    }

    RemoteRegion chooseTarget(PlannedRequest request, int bytes, int alignment) {
        int within = random.pick(0, length - bytes, random.between(0, length - bytes)) & -alignment;
        request.offset = start + within;
        use(request);
        return RemoteRegion.of(address + within, bytes, key);
    }

    /** Returns a target that must be refused: a revoked or earlier key, or a range one byte past the window's end. */
    RemoteRegion chooseInvalidTarget(PlannedRequest request, int bytes) {
        use(request);
        if (!isBound()) {
            return RemoteRegion.of(address, bytes, key);
        }
        return random.oneIn(2)
                ? RemoteRegion.of(address, bytes, keyWithLowBytePlus(-1))
                : RemoteRegion.of(address + Math.max(0, length - bytes + 1), bytes, key);
    }

    private void use(PlannedRequest request) {
        request.prerequisite = lastChange;
        lastUse = request;
    }

    private PlannedRequest change(SendRequest wr) {
        PlannedRequest request = new PlannedRequest(wr);
        request.prerequisite = lastUse;
        lastChange = request;
        return request;
    }

    private int keyWithLowBytePlus(int by) {
        return (key & ~0xFF) | ((key + by) & 0xFF);
    }
}
