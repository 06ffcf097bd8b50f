package io.jrxe.daemon.uverbs;

import io.jrxe.memory.Pd;

final class UserPd extends UserObject {
    final Pd pd;

    UserPd(int handle, Pd pd) {
        super(handle, 0);
        this.pd = pd;
    }

    @Override
    Pd object() {
        return pd;
    }
}
