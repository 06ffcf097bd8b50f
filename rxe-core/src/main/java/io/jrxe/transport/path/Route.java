package io.jrxe.transport.path;

import io.jrxe.wire.Flow;

/** The way to a peer, and the largest payload that its interface carries. */
public record Route(Flow flow, int mtuBytes) {}
