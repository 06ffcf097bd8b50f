package io.jrxe.wire.cm;

final class Placeholder {}
