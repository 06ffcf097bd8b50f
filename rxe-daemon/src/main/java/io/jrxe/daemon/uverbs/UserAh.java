package io.jrxe.daemon.uverbs;

import io.jrxe.transport.path.Ah;
import io.jrxe.verbs.AddressHandle;
import io.jrxe.verbs.Gid;

final class UserAh extends UserObject implements AddressHandle {
    /** A WQE names it by its handle plus this, because the provider takes 0 for a kernel without such numbers. */
    static final int FIRST_NUMBER = 1;

    final Ah ah;

    UserAh(int handle, Ah ah) {
        super(handle, 0);
        this.ah = ah;
    }

    @Override
    Ah object() {
        return ah;
    }

    @Override
    public Gid destination() {
        return ah.flow().destination();
    }

    @Override
    public void close() {
        ah.destroy();
    }
}
