/** What a device can say about itself: counters, causes and incidents. */
@NullMarked
package io.jrxe.observe;

import org.jspecify.annotations.NullMarked;
