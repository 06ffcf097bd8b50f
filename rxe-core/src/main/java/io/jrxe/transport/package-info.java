/** The queue pair: its state machine, and the checks on what is posted to it and what arrives for it. */
@NullMarked
package io.jrxe.transport;

import org.jspecify.annotations.NullMarked;
