package io.jrxe.daemon.ucma;

/** What a CM event can be about: an ID, or its membership of a multicast group. */
abstract class EventSubject {
    final int number;

    /** The pointer by which librdmacm knows it. That of a request's ID is 0 until the request is accepted. */
    long userHandle;

    /** The destroy commands report this, and librdmacm waits until as many have been acknowledged. */
    int eventsRead;

    int eventsUnread;

    EventSubject(int number, long userHandle) {
        this.number = number;
        this.userHandle = userHandle;
    }
}
