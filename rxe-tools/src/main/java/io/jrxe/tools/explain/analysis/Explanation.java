package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.CaptureInfo;
import java.util.List;
import java.util.Map;

/**
 * All that there is to say about a capture.
 *
 * @param notes what limits the capture, as sentences
 * @param findings how many connections had each finding, those not listed too
 * @param connections the worst first, and otherwise in order of appearance
 */
public record Explanation(
        CaptureInfo captureInfo,
        Verdict verdict,
        List<String> notes,
        Map<Finding, Long> findings,
        List<ConnectionReport> connections) {

    public long connectionCount() {
        return findings.values().stream().mapToLong(Long::longValue).sum();
    }
}
