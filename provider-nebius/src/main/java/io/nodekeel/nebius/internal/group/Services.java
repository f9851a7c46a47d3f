package io.nodekeel.nebius.internal.group;

import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.nebius.internal.rpc.NebiusApi;

/** What all groups of one provider share. */
record Services(
    NebiusApi api,
    ClusterCache cache,
    Templates templates,
    Prices prices,
    ProviderContext context) {}
