package io.jrxe.daemon.uverbs;

import io.jrxe.memory.Mw;

final class UserMw extends UserObject {
    final Mw window;

    UserMw(int handle, Mw window) {
        super(handle, 0);
        this.window = window;
    }

    @Override
    Mw object() {
        return window;
    }
}
