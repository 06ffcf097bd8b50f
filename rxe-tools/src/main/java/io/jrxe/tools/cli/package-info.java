/** The base classes and helpers that the subcommands share. */
@NullMarked
package io.jrxe.tools.cli;

import org.jspecify.annotations.NullMarked;
