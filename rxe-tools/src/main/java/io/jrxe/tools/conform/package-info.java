/** {@code jrxe conform}: runs scenarios against another RoCEv2 device, and reports which rules it breaks. */
@NullMarked
package io.jrxe.tools.conform;

import org.jspecify.annotations.NullMarked;
