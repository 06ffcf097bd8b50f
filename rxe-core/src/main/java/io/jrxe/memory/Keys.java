package io.jrxe.memory;

import io.jrxe.observe.Cause;
import io.jrxe.pool.Pool;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryWindow;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;

/** The regions and windows of a device. A key is an element's number above one byte that catches stale keys. */
public final class Keys {
    public static final int MAX_GRANTS = 1 << 20;

    private static final int FIRST_WINDOW = 0x80_0000;

    private final SplittableRandom random;
    private final Pool<Region> regions;
    private final Pool<Window> windows;

    public Keys(SplittableRandom random) {
        this.random = random;
        this.regions = new Pool<>("MR", 1, FIRST_WINDOW - 1, MAX_GRANTS, random);
        this.windows = new Pool<>("MW", FIRST_WINDOW, 0xFF_FFFE, MAX_GRANTS, random);
    }

    public Pool<Region> regions() {
        return regions;
    }

    public Pool<Window> windows() {
        return windows;
    }

    public Region register(Domain domain, MemorySegment memory, long address, int rights) {
        Region region = regions.add(new Region(domain, random.nextInt(256)));
        region.hold(domain);
        region.cover(domain, memory, address, rights);
        return region;
    }

    public Window allocateWindow(Domain domain, MemoryWindow.Type type) {
        Window window = windows.add(new Window(domain, random.nextInt(256), type));
        window.hold(domain);
        return window;
    }

    /** The region that a local work request names. */
    Region local(Domain user, int key, long address, long bytes, int rights) throws MemoryFault {
        Region region = lookUp(regions, key, "lkey");
        region.check(user, address, bytes, rights);
        return region;
    }

    /** The region or window that a peer names through the QP with this number. */
    public Grant remote(Domain user, int qpNumber, int key, long address, long bytes, int rights) throws MemoryFault {
        Grant grant = remote(qpNumber, key);
        grant.check(user, address, bytes, rights);
        return grant;
    }

    /** The region or window that a peer names as a whole. */
    public Grant remoteWhole(Domain user, int qpNumber, int key, int rights) throws MemoryFault {
        Grant grant = remote(qpNumber, key);
        grant.check(user, grant.address, 0, rights);
        return grant;
    }

    private Grant remote(int qpNumber, int key) throws MemoryFault {
        if (key >>> Byte.SIZE < FIRST_WINDOW) {
            return lookUp(regions, key, "rkey");
        }
        Window window = lookUp(windows, key, "rkey");
        window.checkReachableThrough(qpNumber);
        return window;
    }

    /** Binds the window that {@code newKey} belongs to, to the first entry of {@code range}. */
    public void bind(Domain user, int qpNumber, int newKey, int rights, Entries range) throws MemoryFault {
        Window window = windows.find(newKey >>> Byte.SIZE);
        if (window == null) {
            throw new MemoryFault(Cause.of("The window for key 0x%x was closed before its turn came.", newKey));
        }
        if (range.totalBytes() == 0) {
            window.bind(user, qpNumber, newKey, rights, null, 0, 0);
            return;
        }
        int needed = Rights.of(Access.WINDOW_BIND) | (Rights.letPeersWrite(rights) ? Rights.of(Access.LOCAL_WRITE) : 0);
        Region region = local(user, range.key(0), range.address(0), range.totalBytes(), needed);
        window.bind(user, qpNumber, newKey, rights, region, range.address(0), range.totalBytes());
    }

    public void invalidateLocally(Domain user, int key) throws MemoryFault {
        windowToInvalidate(key).invalidate(user);
    }

    public void invalidateRemotely(Domain user, int qpNumber, int key) throws MemoryFault {
        Window window = windowToInvalidate(key);
        window.checkReachableThrough(qpNumber);
        window.invalidate(user);
    }

    private Window windowToInvalidate(int key) throws MemoryFault {
        if (regions.find(key >>> Byte.SIZE) != null) {
            throw new MemoryFault(
                    Cause.of("Key 0x%x names a region, and only a type 2 window can be invalidated.", key));
        }
        return lookUp(windows, key, "rkey");
    }

    /** Revokes the type 2 windows that were bound through a QP. */
    public void revokeWindowsOf(int qpNumber) {
        for (Window window : windows.live()) {
            if (window.isTiedTo(qpNumber)) {
                window.unbind();
            }
        }
    }

    private static <G extends Grant> G lookUp(Pool<G> pool, int key, String role) throws MemoryFault {
        G grant = pool.find(key >>> Byte.SIZE);
        if (grant == null) {
            throw new MemoryFault(
                    Cause.of("No memory has %s 0x%x: the key is wrong, or its region was closed.", role, key));
        }
        if (grant.key() != key) {
            throw new MemoryFault(
                    Cause.of("The %s 0x%x is wrong or stale: that memory's key is 0x%x.", role, key, grant.key()));
        }
        return grant;
    }
}
