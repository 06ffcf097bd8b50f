/** What carries an engine's packets, and the addresses that it does so on. */
@NullMarked
package io.jrxe.link;

import org.jspecify.annotations.NullMarked;
