/** The ways to get a QP of the device under test: from perftest, from rping, or by its numbers. */
@NullMarked
package io.jrxe.tools.conform.connect;

import org.jspecify.annotations.NullMarked;
