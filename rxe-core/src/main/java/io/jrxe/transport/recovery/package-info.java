/** The two recovery strategies. They return decisions, which the requester carries out. */
@NullMarked
package io.jrxe.transport.recovery;

import org.jspecify.annotations.NullMarked;
