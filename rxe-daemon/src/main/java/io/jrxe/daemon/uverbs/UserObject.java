package io.jrxe.daemon.uverbs;

import io.jrxe.pool.VerbsObject;

/** An object of the engine, as an open file holds it (Linux: ib_uobject). */
abstract class UserObject {
    final int handle;

    /** The pointer by which the program's library knows it in an event. */
    final long userHandle;

    /** The destroy commands report this, and the library waits until as many have been acknowledged. */
    int asyncEventsRead;

    int asyncEventsUnread;

    UserObject(int handle, long userHandle) {
        this.handle = handle;
        this.userHandle = userHandle;
    }

    abstract VerbsObject object();

    /** Frees what it holds outside the engine, once the engine's object is destroyed. */
    void onDestroyed() {}

    @Override
    public final String toString() {
        return object().toString();
    }
}
