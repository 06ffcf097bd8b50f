/** Short programs that teach the API. Each says at its top how to run it. */
@NullMarked
package io.jrxe.examples;

import org.jspecify.annotations.NullMarked;
