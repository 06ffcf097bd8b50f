package io.jrxe.tools.explain.analysis;

import io.jrxe.tools.capture.CaptureCounter;
import io.jrxe.tools.capture.CaptureInfo;
import io.jrxe.tools.capture.Tunnel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The verdict and the notes for the capture as a whole. */
final class Overview {
    private final CaptureInfo captureInfo;
    private final int rocePort;
    private final int portWithoutListener;
    private final List<String> notes = new ArrayList<>();

    /** {@code portWithoutListener} is a CM port of this host that a client found without a listener, or 0. */
    Overview(CaptureInfo captureInfo, int rocePort, int portWithoutListener) {
        this.portWithoutListener = portWithoutListener;
        this.captureInfo = captureInfo;
        this.rocePort = rocePort;
    }

    Verdict verdict(List<ConnectionReport> worstFirst, Map<Finding, Long> findings) {
        Verdict verdict = worstVerdict(worstFirst, findings);
        long dropped = captureInfo.count(CaptureCounter.DROPPED_BY_CAPTURE);
        return dropped == 0 || verdict.finding() == Finding.CAPTURE_DROPPED
                ? verdict
                : verdict.withHeadline(
                        verdict.headline() + "; the capture itself dropped " + TextFormat.count(dropped, "frame"));
    }

    /**
     * The verdict of the worst connection. A failure with a known cause is preferred to {@code NO_ANSWER}, and
     * another connection's warning to {@code RECOVERED}, which would not be true of the whole capture.
     */
    private Verdict worstVerdict(List<ConnectionReport> worstFirst, Map<Finding, Long> findings) {
        if (worstFirst.isEmpty()) {
            return portWithoutListener == 0
                    ? nothingFound()
                    : RejAndNakVerdicts.noListener(
                            "port " + portWithoutListener,
                            "this host",
                            "A client found nobody at the address that stands for the port.");
        }
        Verdict worst = worstFirst.getFirst().verdict();
        long connections = findings.values().stream().mapToLong(Long::longValue).sum();
        if (worst.finding() == Finding.CLEAN && connections > 1) {
            return new Verdict(
                    Finding.CLEAN, "clean: no trouble in " + TextFormat.count(connections, "connection"), "", "");
        }
        ConnectionReport mostSpecific = worstFirst.stream()
                .filter(report ->
                        report.verdict().finding().severity() == worst.finding().severity())
                .filter(report -> report.verdict().finding() != Finding.NO_ANSWER)
                .filter(report -> report.verdict().finding() != Finding.RECOVERED)
                .filter(report -> worst.finding() != Finding.RECOVERED
                        || report.transport() != ConnectionReport.Transport.UNKNOWN)
                .findFirst()
                .orElse(worstFirst.getFirst());
        Verdict verdict = mostSpecific.verdict();
        String which = connections == 1 ? "" : "This is connection " + mostSpecific.number() + ". ";
        return new Verdict(
                verdict.finding(), verdict.headline(), (which + verdict.evidence()).strip(), verdict.remedy());
    }

    private Verdict nothingFound() {
        String remedy;
        if (captureInfo.otherRocePort() != 0) {
            remedy = "Run again with --port " + captureInfo.otherRocePort() + ".";
        } else if (captureInfo.count(CaptureCounter.UNREADABLE_FRAMES) > 0) {
            remedy = "Record again without a snap length.";
        } else if (captureInfo.count(CaptureCounter.ROCE_V1_FRAMES) > 0) {
            remedy = "Choose a GID of type RoCE v2 on both hosts.";
        } else {
            remedy = "Check the interface and the filter. A NIC's RDMA traffic bypasses the kernel: record it on the"
                    + " RDMA device (tcpdump -i mlx5_0) or on a mirror port."
                    + (captureInfo.count(CaptureCounter.ARP_FRAMES) > 0
                            ? " If the ARP requests get no reply, the peer's address is wrong."
                            : "");
        }
        String evidence = "It has %s, and no readable packet for UDP port %d."
                .formatted(TextFormat.count(captureInfo.count(CaptureCounter.FRAMES), "frame"), rocePort);
        return new Verdict(Finding.NO_ROCE, "no RoCEv2 packets in this capture", evidence, remedy);
    }

    List<String> notes(long notCaptured, long evicted) {
        if (captureInfo.damage() != null) {
            notes.add("The file is %s after frame %d, and was read up to there."
                    .formatted(captureInfo.damage(), captureInfo.count(CaptureCounter.FRAMES)));
        }
        if (captureInfo.otherRocePort() != 0) {
            notes.add("There is RoCEv2 on UDP port %d, which --port %<d would explain."
                    .formatted(captureInfo.otherRocePort()));
        }
        note(
                CaptureCounter.DROPPED_BY_CAPTURE,
                "frame",
                "The capturing host dropped %s, so a missing packet may not be a lost one.");
        note(
                CaptureCounter.CLEAR_DF_PACKETS,
                "packet",
                "Don't Fragment is clear on %s. jrxe accepts that only with JRXE_ACCEPT_CLEAR_DF=on.");
        if (captureInfo.count(CaptureCounter.REBUILT_HEADERS) > 0) {
            notes.add(
                    "This looks like a jrxe device's own capture, which cannot judge the IP ID: a packet from a socket is"
                            + " recorded with the ID that fits its ICRC. To check the ID, record with tcpdump.");
        }
        note(notCaptured, "PSN", "The capture lacks %s that did arrive.");
        note(
                CaptureCounter.TRUNCATED_PACKETS,
                "packet",
                "The ICRC of %s could not be checked: the snap length or a mirror cut it off.");
        note(CaptureCounter.UNREADABLE_FRAMES, "frame", "Left out: %s too short to hold a BTH.");
        note(CaptureCounter.MERGED_FRAMES, "frame", "Split into packets: %s merged by GSO or GRO.");
        note(
                CaptureCounter.MERGED_AND_TRUNCATED_FRAMES,
                "frame",
                "The counts are rough: the snap length cut packets off %s merged by GSO or GRO.");
        note(
                CaptureCounter.DUPLICATE_FRAMES,
                "frame",
                "Left out: %s that only showed a packet again, at another point of its way.");
        note(
                CaptureCounter.FRAGMENTS,
                "datagram",
                "Left out: %s in IP fragments, which RoCEv2 forbids. Lower the path MTU.");
        note(CaptureCounter.ROCE_V1_FRAMES, "frame", "Left out: %s of RoCE v1, which has no IP header.");
        note(
                CaptureCounter.TUNNELLED_FRAMES,
                "frame",
                "Left out: %s in a tunnel that is cut short, carries an unknown protocol or is nested more than "
                        + Tunnel.MAX_DEPTH + " deep.");
        note(CaptureCounter.UNKNOWN_LINK_FRAMES, "frame", "Left out: %s of a link type that cannot be read.");
        note(CaptureCounter.PAUSE_FRAMES, "pause frame", "The link was congested: it carried %s.");
        note(evicted, "connection", "Judged early, to bound memory: %s. One that went on afterwards counts again.");
        return notes;
    }

    private void note(CaptureCounter counter, String noun, String sentence) {
        note(captureInfo.count(counter), noun, sentence);
    }

    private void note(long number, String noun, String sentence) {
        if (number > 0) {
            notes.add(sentence.replace("%s", TextFormat.count(number, noun)));
        }
    }
}
