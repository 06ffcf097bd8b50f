/** RoCEv2 as bytes: header views, the opcode table, PSN arithmetic, the ICRC and the CM's messages. */
@NullMarked
package io.jrxe.wire;

import org.jspecify.annotations.NullMarked;
