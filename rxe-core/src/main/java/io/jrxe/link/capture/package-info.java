/** Records packets in pcap files. */
@NullMarked
package io.jrxe.link.capture;

import org.jspecify.annotations.NullMarked;
