package io.jrxe.tools.explain.analysis;

/**
 * The diagnosis of a connection, or of a whole capture.
 *
 * @param headline one line
 * @param evidence what in the capture shows it; may be empty
 * @param remedy what to do; may be empty
 */
public record Verdict(Finding finding, String headline, String evidence, String remedy) {
    /** Adds sentences to the evidence, unless it has them. */
    Verdict withEvidence(String more) {
        return evidence.contains(more) ? this : new Verdict(finding, headline, (evidence + " " + more).strip(), remedy);
    }

    Verdict withHeadline(String other) {
        return new Verdict(finding, other, evidence, remedy);
    }
}
