/** Counted elements, found by number. */
@NullMarked
package io.jrxe.pool;

import org.jspecify.annotations.NullMarked;
