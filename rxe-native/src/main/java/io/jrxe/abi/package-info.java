/**
 * libibverbs and librdmacm on the Java device. A C wrapper puts its arguments in a {@link io.jrxe.abi.c.CallFrame} and
 * calls {@link io.jrxe.abi.Bridge}; {@link io.jrxe.abi.Dispatcher} finds the handle and the verb.
 */
@NullMarked
package io.jrxe.abi;

import org.jspecify.annotations.NullMarked;
