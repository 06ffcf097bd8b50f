/** Queue pairs: their state machine, and the requester, completer and responder of each transport service. */
@NullMarked
package io.jrxe.transport;

import org.jspecify.annotations.NullMarked;
