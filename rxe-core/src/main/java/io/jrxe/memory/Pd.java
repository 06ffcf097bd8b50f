package io.jrxe.memory;

import io.jrxe.pool.VerbsObject;

/** A protection domain. */
public final class Pd extends VerbsObject {}
