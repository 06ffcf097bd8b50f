/** {@code jrxe demo}: the shortest way to see RDMA work. */
@NullMarked
package io.jrxe.tools.demo;

import org.jspecify.annotations.NullMarked;
