/** One connection between the scripted peer and the device under test, and what holds for all its packets. */
@NullMarked
package io.jrxe.tools.conform.session;

import org.jspecify.annotations.NullMarked;
