/** The frame link: whole Ethernet frames over a Unix socket, for QEMU and for simulators of hardware. */
@NullMarked
package io.jrxe.link.frame;

import org.jspecify.annotations.NullMarked;
