/** Regions, windows and their keys. Every byte of a user's memory is touched here, after its key was checked. */
@NullMarked
package io.jrxe.memory;

import org.jspecify.annotations.NullMarked;
