/** What carries a device's packets, and the thread that keeps it going. */
@NullMarked
package io.jrxe.link;

import org.jspecify.annotations.NullMarked;
