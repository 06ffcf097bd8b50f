package io.jrxe.queue;

import io.jrxe.memory.SgList;

/** A posted receive. */
public final class ReceiveWqe {
    public final SgList sgList = new SgList();
    public long id;

    public void copyFrom(ReceiveWqe other) {
        id = other.id;
        sgList.copyFrom(other.sgList);
    }
}
