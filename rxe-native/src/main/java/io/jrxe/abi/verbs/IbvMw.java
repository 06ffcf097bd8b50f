package io.jrxe.abi.verbs;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.HandleTable;
import io.jrxe.abi.c.Ibv;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.SendRequest;

/** {@code struct ibv_mw}. */
public final class IbvMw extends IbvObject {
    private static final HandleTable<IbvObject> TABLE = new HandleTable<>("ibv_mw", Ibv.Mw.BYTES);

    private final MemoryWindow window;

    private IbvMw(IbvPd pd, MemoryWindow window, int type) {
        super(pd.context, TABLE, window);
        this.window = window;
        Ibv.Mw.PD.set(address, pd.address);
        Ibv.Mw.RKEY.set(address, window.remoteKey());
        Ibv.Mw.TYPE.set(address, type);
    }

    public static IbvMw allocate(IbvPd pd, int type) {
        MemoryWindow.Type kind = switch (type) {
            case C.IBV_MW_TYPE_1 -> MemoryWindow.Type.TYPE_1;
            case C.IBV_MW_TYPE_2 -> MemoryWindow.Type.TYPE_2;
            default -> throw ErrnoException.invalid("A memory window has type 1 or 2, not " + type + ".");
        };
        return new IbvMw(pd, pd.domain.allocateWindow(kind), type);
    }

    public static IbvMw at(long pointer) {
        return (IbvMw) TABLE.get(pointer);
    }

    /** Makes the request a bind of this window, from a {@code struct ibv_mw_bind_info}. */
    void bind(SendRequest request, int newKey, long info) {
        int key = (window.remoteKey() & ~0xFF) | (newKey & 0xFF);
        request.bindWindow(window, key, IbvAccessFlags.of(Ibv.MwBindInfo.MW_ACCESS_FLAGS.get(info)));
        long length = Ibv.MwBindInfo.LENGTH.get(info);
        if (length != 0) {
            MemoryRegion region = IbvMr.at(Ibv.MwBindInfo.MR.get(info)).region;
            request.add(Ibv.MwBindInfo.ADDR.get(info), length, region.localKey());
        }
    }

    /** Increments the struct's rkey. That can be ahead of the window's own, because binds may still be queued. */
    int nextKey() {
        int key = Ibv.Mw.RKEY.get(address);
        return (key & ~0xFF) | ((key + 1) & 0xFF);
    }

    @Override
    void close() {
        window.close();
    }
}
