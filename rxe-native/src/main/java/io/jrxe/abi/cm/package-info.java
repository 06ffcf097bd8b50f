/** librdmacm: event channels, IDs and the synchronous calls, on the API's connection manager. */
@NullMarked
package io.jrxe.abi.cm;

import org.jspecify.annotations.NullMarked;
