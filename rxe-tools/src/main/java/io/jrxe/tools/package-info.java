/** The {@code jrxe} command: the list of subcommands, and how one is started and how it fails. */
@NullMarked
package io.jrxe.tools;

import org.jspecify.annotations.NullMarked;
