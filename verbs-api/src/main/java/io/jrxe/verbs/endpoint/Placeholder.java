package io.jrxe.verbs.endpoint;

final class Placeholder {}
