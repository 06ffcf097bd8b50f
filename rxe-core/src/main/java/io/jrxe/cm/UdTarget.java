package io.jrxe.cm;

import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.cm.DatagramTarget;

/** The destination for UD sends that a SIDR_REP or a multicast join gives. */
public record UdTarget(AddressVector addressVector, int qpNumber, int qKey) implements DatagramTarget {}
