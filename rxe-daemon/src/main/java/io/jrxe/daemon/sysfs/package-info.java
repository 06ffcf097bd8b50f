/** The files that the shim shows in {@code /sys} and {@code /dev}. */
@NullMarked
package io.jrxe.daemon.sysfs;

import org.jspecify.annotations.NullMarked;
