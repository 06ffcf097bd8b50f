/** The objects that users hold, and the lock and waits that let any thread drive the engine behind them. */
@NullMarked
package io.jrxe.device;

import org.jspecify.annotations.NullMarked;
