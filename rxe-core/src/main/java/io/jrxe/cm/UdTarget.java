package io.jrxe.cm;

import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.cm.DatagramTarget;

/** The answer to a look-up, or the result of a join. */
public record UdTarget(AddressVector addressVector, int qpNumber, int qKey) implements DatagramTarget {}
