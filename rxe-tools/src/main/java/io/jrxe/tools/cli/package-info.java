/** What every subcommand is built from. */
@NullMarked
package io.jrxe.tools.cli;

import org.jspecify.annotations.NullMarked;
