/** The calls to the API server: listing, reading a node afresh, tainting and evicting. */
@NullMarked
package io.nodekeel.kubernetes.internal.api;

import org.jspecify.annotations.NullMarked;
