/** librdmacm: event channels, IDs and the synchronous calls, on top of the Java API's connection manager. */
@NullMarked
package io.jrxe.abi.cm;

import org.jspecify.annotations.NullMarked;
