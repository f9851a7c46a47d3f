/** Reads and changes the provider's groups without keeping Cluster Autoscaler waiting. */
@NullMarked
package io.nodekeel.externalgrpc.internal.groups;

import org.jspecify.annotations.NullMarked;
