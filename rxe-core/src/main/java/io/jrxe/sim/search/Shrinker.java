package io.jrxe.sim.search;

import io.jrxe.config.FaultPlan;
import io.jrxe.config.FaultRule;
import io.jrxe.link.faults.RandomFaultEditor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reduces the random faults of a failing run by delta debugging: it leaves out half of them, then a quarter and so on,
 * and keeps each smaller set with which the run still fails.
 */
public final class Shrinker {
    private final Predicate<RandomFaultEditor> failsAgain;
    private final Duration limit;
    private final long startNanos = System.nanoTime();
    private List<RecordedFault> faults = List.of();
    private boolean isCutShort;

    /**
     * What is left of the faults.
     *
     * @param plan has the faults that are left as rules, and no random ones
     * @param descriptions a line for each of those faults
     * @param isMinimal whether each of them is known to be needed
     */
    public record Result(FaultPlan plan, List<String> descriptions, int originalCount, boolean isMinimal) {}

    /** {@code failsAgain} runs the seed with an editor, and tells whether it fails in the same way as at first. */
    public Shrinker(Predicate<RandomFaultEditor> failsAgain, Duration limit) {
        this.failsAgain = failsAgain;
        this.limit = limit;
    }

    /** Returns null if the seed does not fail again with all its faults. */
    public @Nullable Result shrink(FaultPlan original) {
        if (!keepIfFailing((_, _, _, _) -> {})) {
            return null;
        }
        int originalCount = faults.size();
        reduce(FaultScripts::byPacketId);
        // As rules the faults count packets, so that leaving one out moves the others, and may need fewer still.
        reduce(script -> FaultScripts.byRules(rulesOf(script)));
        return new Result(
                FaultScripts.scripted(original, rulesOf(faults)),
                faults.stream().map(RecordedFault::description).toList(),
                originalCount,
                !isCutShort);
    }

    private static List<FaultRule> rulesOf(List<RecordedFault> script) {
        return script.stream().map(RecordedFault::rule).toList();
    }

    private void reduce(Function<List<RecordedFault>, RandomFaultEditor> editorOf) {
        int chunk = faults.size();
        while (chunk > 0 && !isCutShort) {
            int before = faults.size();
            removeChunks(chunk, editorOf);
            if (chunk > 1 || faults.size() == before) {
                chunk = Math.min(chunk / 2, faults.size());
            }
        }
    }

    /** Goes from the last to the first, because leaving out a late fault changes nothing that comes before it. */
    private void removeChunks(int chunk, Function<List<RecordedFault>, RandomFaultEditor> editorOf) {
        for (int end = faults.size(); end > 0; end = Math.min(end - chunk, faults.size())) {
            isCutShort = Duration.ofNanos(System.nanoTime() - startNanos).compareTo(limit) >= 0;
            if (isCutShort) {
                return;
            }
            List<RecordedFault> rest = new ArrayList<>(faults);
            rest.subList(Math.max(0, end - chunk), end).clear();
            keepIfFailing(editorOf.apply(rest));
        }
    }

    /** Keeps what happened in the run, which leaves out the faults of packets that were never sent. */
    private boolean keepIfFailing(RandomFaultEditor editor) {
        var recorder = new FaultRecorder(editor);
        boolean fails = failsAgain.test(recorder);
        if (fails) {
            faults = recorder.recorded();
        }
        return fails;
    }
}
