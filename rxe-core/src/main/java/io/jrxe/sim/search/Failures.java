package io.jrxe.sim.search;

import io.jrxe.sim.virtual.StuckTaskError;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Compares what runs have thrown, so that shrinking does not end at another bug. */
public final class Failures {
    private static final String SEARCH_CLASS = "io.jrxe.sim.FaultSearch";

    private Failures() {}

    /** Whether the root causes have the same class and place. Their messages have times and counts, which vary. */
    public static boolean areSame(Throwable one, Throwable other) {
        Throwable first = rootCause(one);
        Throwable second = rootCause(other);
        List<StackTraceElement> firstPlace = place(first);
        List<StackTraceElement> secondPlace = place(second);
        // The JVM leaves the stack out of an exception that compiled code has often thrown.
        return first.getClass() == second.getClass()
                && (firstPlace.isEmpty() || secondPlace.isEmpty() || firstPlace.equals(secondPlace));
    }

    public static boolean isStuck(Throwable failure) {
        return rootCause(failure) instanceof StuckTaskError;
    }

    private static Throwable rootCause(Throwable failure) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Throwable root = failure;
        while (root.getCause() != null && seen.add(root)) {
            root = root.getCause();
        }
        return root;
    }

    /** Which call of the simulation runs a callback varies, so the place ends where jrxe has called the program. */
    private static List<StackTraceElement> place(Throwable failure) {
        return Stream.of(failure.getStackTrace())
                .takeWhile(frame -> !frame.getClassName().equals(SEARCH_CLASS)
                        && !frame.getClassName().equals("io.jrxe.runtime.CallbackQueue"))
                .toList();
    }
}
