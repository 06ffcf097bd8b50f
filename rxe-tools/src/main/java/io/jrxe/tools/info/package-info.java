/** The twins of {@code ibv_devices} and {@code ibv_devinfo}. */
@NullMarked
package io.jrxe.tools.info;

import org.jspecify.annotations.NullMarked;
