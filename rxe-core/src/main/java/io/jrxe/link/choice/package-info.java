/** Picks a link for this JVM and host. */
@NullMarked
package io.jrxe.link.choice;

import org.jspecify.annotations.NullMarked;
