package io.jrxe.tools.explain.analysis;

/**
 * The diagnosis of a connection, or of a whole capture.
 *
 * @param headline one line
 * @param evidence what in the capture shows it; may be empty
 * @param remedy what to do; may be empty
 */
public record Verdict(Finding finding, String headline, String evidence, String remedy) {}
