package io.jrxe.verbs.cm;

import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.ProtectionDomain;

/** What a UD send needs to reach a service or a multicast group. */
public interface DatagramTarget {
    /** Returns the address, for {@link ProtectionDomain#createAddressHandle}. */
    AddressVector addressVector();

    /** Returns the destination QP number. */
    int qpNumber();

    /** Returns the Q_Key to send with. */
    int qKey();
}
