/** The receiving half of a QP: requests are checked, executed and answered. */
@NullMarked
package io.jrxe.transport.responder;

import org.jspecify.annotations.NullMarked;
