package io.jrxe.tools.doctor;

import java.io.PrintWriter;

/** Prints findings as they are made, each problem with its remedy. */
final class DoctorReport {
    private static final String ROW = "%-5s %-14s %s%n";

    private final PrintWriter out;
    private int warnings;
    private int failures;

    DoctorReport(PrintWriter out) {
        this.out = out;
    }

    void ok(String subject, String fact) {
        out.printf(ROW, "ok", subject, fact);
    }

    /** It works, but slowly or only in part. */
    void warn(String subject, String fact, String remedy) {
        warnings++;
        problem("warn", subject, fact, remedy);
    }

    void fail(String subject, String fact, String remedy) {
        failures++;
        problem("FAIL", subject, fact, remedy);
    }

    /** Reports a jrxe exception. The first sentence of its message is the cause, and the rest is the remedy. */
    void fail(String subject, RuntimeException explained) {
        String[] parts = String.valueOf(explained.getMessage()).split("(?<=\\.) ", 2);
        fail(subject, parts[0], parts.length > 1 ? parts[1] : "See docs/troubleshooting.md.");
    }

    private void problem(String grade, String subject, String fact, String remedy) {
        out.printf(ROW, grade, subject, fact);
        out.printf(ROW, "", "", "Remedy: " + remedy);
    }

    /** Prints the summary, and returns the exit status. */
    int finish() {
        out.println();
        out.println(
                failures + warnings == 0
                        ? "Nothing is wrong."
                        : count(failures, "failure") + ", " + count(warnings, "warning") + ".");
        return failures == 0 ? 0 : 1;
    }

    private static String count(int number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
