/** Parses what a pod spec asks of a node: resources, selectors, affinity and topology spread. */
@NullMarked
package io.nodekeel.kubernetes.internal.constraints;

import org.jspecify.annotations.NullMarked;
