/** The addresses of this host. */
@NullMarked
package io.jrxe.link.host;

import org.jspecify.annotations.NullMarked;
