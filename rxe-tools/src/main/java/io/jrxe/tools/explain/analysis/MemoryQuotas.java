package io.jrxe.tools.explain.analysis;

/** The detail that all connections may keep between them, beyond the little that each is sure of. */
final class MemoryQuotas {
    final MemoryQuota rows = new MemoryQuota(60_000);
    final MemoryQuota points = new MemoryQuota(200_000);
    final MemoryQuota ranges = new MemoryQuota(500_000);
}
