package io.jrxe.interop.run;

/** The options of {@code mpirun} that leave Open MPI no way but RDMA, even within a host. */
enum MpiTransport {
    UCX_RC,
    UCX_UD,
    LIBFABRIC;

    String options() {
        String ucx = "--mca pml ucx --mca osc ucx --mca pml_ucx_tls any --mca pml_ucx_devices any -x UCX_TLS=";
        return switch (this) {
            case UCX_RC -> ucx + "rc";
            case UCX_UD -> ucx + "ud";
            case LIBFABRIC -> "--mca pml cm --mca mtl ofi --mca osc pt2pt --mca mtl_ofi_provider_include verbs;ofi_rxm";
        };
    }
}
