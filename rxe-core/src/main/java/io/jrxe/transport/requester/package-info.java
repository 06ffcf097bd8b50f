/** The sending half of a QP: send WQEs become packets, and responses become completions. */
@NullMarked
package io.jrxe.transport.requester;

import org.jspecify.annotations.NullMarked;
