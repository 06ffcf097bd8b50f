/** The tuned link: batched calls to Linux's libc, which any thread may make. It allocates nothing per packet. */
@NullMarked
package io.jrxe.link.linux;

import org.jspecify.annotations.NullMarked;
