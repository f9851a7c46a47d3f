/** Fake Nodes in a real cluster, for the machines of the simulated provider. */
@NullMarked
package io.nodekeel.kubernetes.internal.fake;

import org.jspecify.annotations.NullMarked;
