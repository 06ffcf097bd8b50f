package io.jrxe.abi.verbs;

import io.jrxe.abi.c.HandleTable;
import io.jrxe.abi.c.Ibv;
import io.jrxe.verbs.ProtectionDomain;

/** {@code struct ibv_pd}. */
public final class IbvPd extends IbvObject {
    private static final HandleTable<IbvObject> TABLE = new HandleTable<>("ibv_pd", Ibv.Pd.BYTES);

    final ProtectionDomain domain;

    private IbvPd(IbvContext context, ProtectionDomain domain) {
        super(context, TABLE, domain);
        this.domain = domain;
    }

    public static IbvPd allocate(IbvContext context) {
        return new IbvPd(context, context.device().allocatePd());
    }

    public static IbvPd at(long pointer) {
        return (IbvPd) TABLE.get(pointer);
    }

    public static boolean isLive(long pointer) {
        return TABLE.find(pointer) != null;
    }

    @Override
    void close() {
        domain.close();
    }
}
