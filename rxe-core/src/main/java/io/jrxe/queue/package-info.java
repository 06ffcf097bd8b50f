/** Work and completion queues. */
@NullMarked
package io.jrxe.queue;

import org.jspecify.annotations.NullMarked;
