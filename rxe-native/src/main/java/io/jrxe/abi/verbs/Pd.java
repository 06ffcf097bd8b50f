package io.jrxe.abi.verbs;

import io.jrxe.abi.c.Handles;
import io.jrxe.abi.c.Ibv;
import io.jrxe.verbs.ProtectionDomain;

/** {@code struct ibv_pd}. */
public final class Pd extends Resource {
    private static final Handles<Resource> TABLE = new Handles<>("ibv_pd", Ibv.Pd.BYTES);

    final ProtectionDomain domain;

    private Pd(Context context, ProtectionDomain domain) {
        super(context, TABLE, domain);
        this.domain = domain;
    }

    public static Pd allocate(Context context) {
        return new Pd(context, context.device().allocatePd());
    }

    public static Pd at(long pointer) {
        return (Pd) TABLE.get(pointer);
    }

    public static boolean isLive(long pointer) {
        return TABLE.find(pointer) != null;
    }

    @Override
    void close() {
        domain.close();
    }
}
