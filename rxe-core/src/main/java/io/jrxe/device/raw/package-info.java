/** What the tools that test other devices need beyond the verbs: raw packets, fixed numbers, and the frame link. */
@NullMarked
package io.jrxe.device.raw;

import org.jspecify.annotations.NullMarked;
