/** Reference-counted verbs objects, found by number. */
@NullMarked
package io.jrxe.pool;

import org.jspecify.annotations.NullMarked;
