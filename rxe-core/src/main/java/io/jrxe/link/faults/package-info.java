/** Carries out a fault plan on what a device sends, whatever its link. */
@NullMarked
package io.jrxe.link.faults;

import org.jspecify.annotations.NullMarked;
