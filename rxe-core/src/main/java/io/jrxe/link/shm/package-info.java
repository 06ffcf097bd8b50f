/** The shared-memory port, which carries packets between the devices of one user on one host. */
@NullMarked
package io.jrxe.link.shm;

import org.jspecify.annotations.NullMarked;
