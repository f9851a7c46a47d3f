/** Reads and changes the provider's groups without keeping the peer waiting. */
@NullMarked
package io.nodekeel.externalgrpc.internal.groups;

import org.jspecify.annotations.NullMarked;
