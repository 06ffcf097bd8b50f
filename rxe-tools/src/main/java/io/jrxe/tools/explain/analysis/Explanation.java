package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.CaptureInfo;
import java.util.List;
import java.util.Map;

/**
 * The result of analysing a capture.
 *
 * @param notes the capture's limitations, as sentences
 * @param findings how many connections had each finding, including those not in {@code connections}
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
