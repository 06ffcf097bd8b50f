/** A simple API for RC connections, with timeouts, on top of verbs and the connection manager. */
@NullMarked
package io.jrxe.verbs.endpoint;

import org.jspecify.annotations.NullMarked;
