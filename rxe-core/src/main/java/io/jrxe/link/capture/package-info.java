/** Records sealed packets as pcap. */
@NullMarked
package io.jrxe.link.capture;

import org.jspecify.annotations.NullMarked;
