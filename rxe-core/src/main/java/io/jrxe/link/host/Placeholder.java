package io.jrxe.link.host;

final class Placeholder {}
