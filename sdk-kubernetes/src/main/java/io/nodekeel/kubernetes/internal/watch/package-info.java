/** Keeps a view in step with the API server, by listing and watching each kind. */
@NullMarked
package io.nodekeel.kubernetes.internal.watch;

import org.jspecify.annotations.NullMarked;
