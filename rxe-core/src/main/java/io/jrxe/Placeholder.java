package io.jrxe;

final class Placeholder {}
