package io.jrxe.cm;

/** The application's side of a {@link CmExchange}: where its events go, and its QP. */
public interface CmIdOwner {
    void report(CmEventData event);

    QpControl qp();
}
