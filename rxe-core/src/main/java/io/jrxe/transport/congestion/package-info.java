/** ECN for one RC or UC QP, after DCQCN: CNPs for marked packets, and a rate limit that CNPs lower. */
@NullMarked
package io.jrxe.transport.congestion;

import org.jspecify.annotations.NullMarked;
