package io.jrxe.tools.bench;

import java.util.List;
import java.util.Map;

/** Bandwidth against one variable, for the chart. Each series has a figure at each point. */
record Sweep(String title, List<String> points, Map<String, List<Figure>> series) {}
