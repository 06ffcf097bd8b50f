package io.jrxe.tools.explain.analysis;

/** The detail that all connections may keep between them, beyond the little that each is sure of. */
final class Budgets {
    final Budget rows = new Budget(60_000);
    final Budget points = new Budget(200_000);
    final Budget ranges = new Budget(500_000);
}
