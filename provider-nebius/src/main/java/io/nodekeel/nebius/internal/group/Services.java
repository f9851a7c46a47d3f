package io.nodekeel.nebius.internal.group;

import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.nebius.internal.offer.Offers;
import io.nodekeel.nebius.internal.rpc.NebiusApi;

/** What all groups of one provider share. */
record Services(
    NebiusApi api,
    ClusterCache cache,
    Offers offers,
    MaintenanceEvents maintenance,
    ProviderContext context) {}
