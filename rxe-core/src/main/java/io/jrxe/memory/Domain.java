package io.jrxe.memory;

import io.jrxe.pool.Element;

/** A protection domain. */
public final class Domain extends Element {}
