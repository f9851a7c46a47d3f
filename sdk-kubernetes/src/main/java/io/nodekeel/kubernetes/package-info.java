/** Connects the engine to a Kubernetes cluster, through the host's fabric8 client. */
@NullMarked
package io.nodekeel.kubernetes;

import org.jspecify.annotations.NullMarked;
