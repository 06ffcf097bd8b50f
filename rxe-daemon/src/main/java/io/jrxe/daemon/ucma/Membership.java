package io.jrxe.daemon.ucma;

import io.jrxe.verbs.Gid;

/** A CM ID's membership of a multicast group. librdmacm attaches the QP itself. */
final class Membership extends EventSubject {
    final Gid group;
    final int idNumber;

    Membership(int number, long userHandle, Gid group, int idNumber) {
        super(number, userHandle);
        this.group = group;
        this.idNumber = idNumber;
    }
}
