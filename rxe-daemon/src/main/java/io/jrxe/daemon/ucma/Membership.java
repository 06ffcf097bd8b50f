package io.jrxe.daemon.ucma;

import io.jrxe.daemon.stack.Device;
import io.jrxe.verbs.Gid;

/** A CM ID's membership of a multicast group. librdmacm attaches the QP itself. */
final class Membership extends EventSubject {
    final Gid group;
    final Device device;
    final int idNumber;

    Membership(int number, long userHandle, Gid group, Device device, int idNumber) {
        super(number, userHandle);
        this.group = group;
        this.device = device;
        this.idNumber = idNumber;
    }
}
