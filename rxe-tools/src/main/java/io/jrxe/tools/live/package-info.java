/** The commands that look into running programs, and change them. */
@NullMarked
package io.jrxe.tools.live;

import org.jspecify.annotations.NullMarked;
