/** Presents an explanation as text, as JSON and as a page. */
@NullMarked
package io.jrxe.tools.explain.report;

import org.jspecify.annotations.NullMarked;
