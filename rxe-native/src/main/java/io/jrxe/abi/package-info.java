/**
 * libibverbs and librdmacm on the Java device. A C wrapper puts its arguments in a {@link io.jrxe.abi.c.CallFrame} and
 * calls {@link io.jrxe.abi.Bridge}. {@link io.jrxe.abi.Dispatcher} then looks up the object and calls its method.
 */
@NullMarked
package io.jrxe.abi;

import org.jspecify.annotations.NullMarked;
