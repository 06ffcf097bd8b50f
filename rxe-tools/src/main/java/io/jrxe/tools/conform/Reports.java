package io.jrxe.tools.conform;

import io.jrxe.tools.conform.scenario.Scenario;
import io.jrxe.tools.conform.session.PacketHistory;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Passes the results of a run to its reports. A signal may end the run from another thread. */
final class Reports implements AutoCloseable {
    private static final String NO_CONTACT = "no-contact";

    private final FailureFiles files;
    private final TextReport text;
    private final @Nullable Path junit;
    private final List<Result> results = new ArrayList<>();
    private boolean isFinished;

    Reports(FailureFiles files, PrintWriter out, @Nullable Path junit) {
        this.files = files;
        this.text = new TextReport(out, files);
        this.junit = junit;
    }

    void removeEarlierFiles(List<Scenario> scenarios) throws IOException {
        files.remove(NO_CONTACT);
        for (Scenario scenario : scenarios) {
            files.remove(scenario.name());
        }
    }

    synchronized void add(Result result) {
        if (!isFinished) {
            if (result instanceof Result.Failed failed) {
                files.add(failed);
            }
            results.add(result);
            text.print(result);
        }
    }

    /** Keeps the packets of an attempt to reach the device, and returns a sentence that names the file, if any. */
    String keep(PacketHistory history) {
        if (history.packets().isEmpty()) {
            return "";
        }
        files.writeCapture(NO_CONTACT, history.packets());
        return " The last packets are in %s.".formatted(files.captureOf(NO_CONTACT));
    }

    synchronized boolean hasRunAny() {
        return text.passed() + text.failed() > 0;
    }

    synchronized boolean hasFailure() {
        return text.failed() > 0;
    }

    /** {@code obstacle} says why not all that could have run has run. */
    synchronized void finish(Optional<String> obstacle, boolean listsSkipped) throws IOException {
        if (isFinished) {
            return;
        }
        isFinished = true;
        if (listsSkipped) {
            text.finish();
        }
        files.writePages();
        if (junit != null) {
            JUnitReport.write(junit, results, obstacle, files);
        }
    }

    /** Reports what has run, if the run has not come to its end. */
    @Override
    public void close() throws IOException {
        finish(Optional.of("The run was ended early."), hasRunAny());
    }
}
