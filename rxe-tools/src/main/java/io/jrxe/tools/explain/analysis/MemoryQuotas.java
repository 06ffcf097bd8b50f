package io.jrxe.tools.explain.analysis;

/** The quotas for timeline rows, plot points and PSN ranges. Each connection has a few of each outside the quota. */
final class MemoryQuotas {
    final MemoryQuota rows = new MemoryQuota(60_000);
    final MemoryQuota points = new MemoryQuota(200_000);
    final MemoryQuota ranges = new MemoryQuota(500_000);
}
