package io.jrxe.tools.explain.analysis;

import java.util.Optional;

/** A sender whose packets have had no effect on its peer since {@code sinceNanos}. */
record Unanswered(ConnectionSide sender, ConnectionSide peer, String evidence, long sinceNanos) {
    Optional<Verdict> verdict(Finding finding, String headline, String moreEvidence, String remedy) {
        return Optional.of(new Verdict(finding, headline, (evidence + " " + moreEvidence).strip(), remedy));
    }
}
