/** The list of gang sources, and the parser that combines their kinds with Kubernetes' own. */
@NullMarked
package io.nodekeel.kubernetes.internal.parse;

import org.jspecify.annotations.NullMarked;
