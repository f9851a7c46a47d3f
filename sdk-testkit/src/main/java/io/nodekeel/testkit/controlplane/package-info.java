/** A real Kubernetes control plane for tests, run as local processes on loopback. */
@NullMarked
package io.nodekeel.testkit.controlplane;

import org.jspecify.annotations.NullMarked;
