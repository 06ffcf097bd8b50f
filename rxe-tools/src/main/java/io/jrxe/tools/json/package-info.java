/** The JSON writer that the subcommands share. */
@NullMarked
package io.jrxe.tools.json;

import org.jspecify.annotations.NullMarked;
