/** The link of a plain JVM: Netty's NIO transport, with no native code and no JVM flag. */
@NullMarked
package io.jrxe.link.netty;

import org.jspecify.annotations.NullMarked;
